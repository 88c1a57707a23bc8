#include "engine/core/error.h"
#include "engine/neural/device/cuda_device.h"

namespace headroom {

std::shared_ptr<Device> openCard(int index, const CardHints& /*hints*/)
{
    throw badInput(std::format("this build of Headroom has no CUDA, and cannot use cuda:{}", index),
                   {},
                   "add the CUDA archive under Help > Diagnostics (headroom add-cuda), or build "
                   "Headroom from source with CUDA (--cuda for the run script)");
}

std::string cudaVersion()
{
    return "none";
}

} // namespace headroom

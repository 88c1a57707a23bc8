#include "engine/core/error.h"
#include "engine/neural/device/cuda_device.h"

namespace headroom {

std::shared_ptr<Device> openCard(int index, const CardHints& /*hints*/)
{
    throw badInput(std::format("this build of Headroom has no CUDA, and cannot use cuda:{}", index),
                   {},
                   "add the CUDA archive with 'headroom add-cuda', or build it with 'run --cuda'");
}

std::string cudaVersion()
{
    return "none";
}

} // namespace headroom

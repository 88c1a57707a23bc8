#include "engine/neural/device/device.h"

#include "engine/core/stopwatch.h"

namespace headroom {

double Device::secondsOf(const std::function<void()>& work)
{
    const auto once = [&] {
        synchronise();
        const Stopwatch stopwatch;
        work();
        synchronise();
        return stopwatch.seconds();
    };
    return std::min(once(), once());
}

} // namespace headroom

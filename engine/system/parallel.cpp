#include "engine/system/parallel.h"

#include "engine/system/process.h"

#include <QScopeGuard>

#include <algorithm>
#include <atomic>
#include <future>

namespace headroom {

void forEachInParallel(std::size_t count, const std::string& activity, const Monitor& monitor,
                       const std::function<void(std::size_t)>& work)
{
    std::atomic<std::size_t> next = 0;
    const auto takeTurns = [&](bool reports) {
        const auto endTheOthers = qScopeGuard([&] { next = count; });
        for (std::size_t index = next++; index < count; index = next++) {
            if (reports)
                monitor.advance(
                    {activity, static_cast<std::int64_t>(index), static_cast<std::int64_t>(count)});
            work(index);
        }
    };
    monitor.advance({activity, 0, static_cast<std::int64_t>(count)});
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min(count, static_cast<std::size_t>(usableCores())))
        helpers.push_back(std::async(std::launch::async, takeTurns, false));
    takeTurns(true);
    for (std::future<void>& helper : helpers)
        helper.get();
}

} // namespace headroom

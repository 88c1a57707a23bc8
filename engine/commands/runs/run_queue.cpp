#include "engine/commands/runs/run_queue.h"

#include "engine/options/config_file.h"
#include "engine/system/files.h"
#include "engine/system/platform.h"

#include <format>

namespace headroom {
namespace {

Path queuedFile(const Path& project, std::size_t place)
{
    return project / "queue" / std::format("{}.yaml", place + 1);
}

} // namespace

std::vector<Settings> readQueue(const Path& project, const Monitor& monitor)
{
    std::vector<Settings> queue;
    for (std::size_t place = 0; fs::exists(queuedFile(project, place)); ++place) {
        try {
            queue.push_back(readConfig(queuedFile(project, place)));
        } catch (const Error& error) {
            monitor.notice(error.what());
        }
    }
    return queue;
}

void writeQueue(const Path& project, std::span<const Settings> queue)
{
    std::size_t place = 0;
    for (const Settings& settings : queue) {
        createFolder(project / "queue");
        writeFile(queuedFile(project, place++), toYaml(settings));
    }
    for (; fs::exists(queuedFile(project, place)); ++place)
        removeFile(queuedFile(project, place));
    if (std::error_code notEmpty; queue.empty())
        fs::remove(project / "queue", notEmpty);
}

} // namespace headroom

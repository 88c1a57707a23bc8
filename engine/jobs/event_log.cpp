#include "engine/jobs/event_log.h"

namespace headroom {
namespace {

void cutUnfinishedLine(const Path& file)
{
    if (!fs::exists(file))
        return;
    std::uintmax_t length = fs::file_size(file);
    for (std::ifstream input(file, std::ios::binary); length > 0; --length) {
        if (input.seekg(static_cast<std::streamoff>(length - 1)).get() == '\n' || !input)
            break;
    }
    fs::resize_file(file, length);
}

} // namespace

EventLog::EventLog(const Path& file)
{
    cutUnfinishedLine(file);
    m_output.open(file, std::ios::binary | std::ios::app);
}

void EventLog::append(const Event& event)
{
    m_output.clear();
    m_output << toLine(event) << std::flush;
}

void replayEvents(const Path& file, const EventSink& sink)
{
    std::ifstream input(file, std::ios::binary);
    for (std::string line; std::getline(input, line);) {
        if (const std::optional<Event> event = parseEvent(line))
            sink(*event);
    }
}

} // namespace headroom

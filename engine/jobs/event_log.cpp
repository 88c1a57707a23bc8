#include "engine/jobs/event_log.h"

namespace headroom {
namespace {

void cutUnfinishedLine(const Path& file)
{
    std::error_code error;
    std::uintmax_t length = fs::file_size(file, error);
    if (error)
        return;
    for (std::ifstream input(file, std::ios::binary); length > 0; --length) {
        if (input.seekg(static_cast<std::streamoff>(length - 1)).get() == '\n' || !input)
            break;
    }
    fs::resize_file(file, length, error);
}

} // namespace

EventLog::EventLog(Path file) : m_file(std::move(file))
{
    open();
}

void EventLog::open()
{
    m_output.close();
    cutUnfinishedLine(m_file);
    m_output.open(m_file, std::ios::binary | std::ios::app);
}

void EventLog::append(const Event& event)
{
    // A full disk may have taken half of the last line.
    if (!m_output)
        open();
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

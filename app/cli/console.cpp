#include "app/cli/console.h"

#include "engine/system/platform.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <format>
#include <iostream>

namespace headroom::cli {
namespace {

std::atomic<bool> interrupted = false;

void interrupt(int signal)
{
    interrupted = true;
    std::signal(signal, SIG_DFL);
}

std::string barOf(double share)
{
    constexpr std::size_t width = 16;
    const auto filled = static_cast<std::size_t>(std::clamp(share, 0.0, 1.0) * width);
    return std::format("[{:-<{}}]", std::string(filled, '#'), width);
}

} // namespace

Console::Console() : m_terminal(errorStreamIsTerminal()) {}

void Console::printResult(const Json& json, const std::string& text)
{
    clearStatus();
    std::cout << (m_json ? toText(json, 2) + '\n' : text) << std::flush;
}

void Console::printPiece(std::string_view json, std::string_view text)
{
    clearStatus();
    std::cout << (m_json ? json : text);
}

void Console::printError(const std::string& message)
{
    say("error: " + message);
    m_error["error"] = message;
    printResult(m_error, "");
}

void Console::say(const std::string& line)
{
    clearStatus();
    std::cerr << line + '\n';
}

void Console::showStatus(double share, const std::string& text)
{
    const bool shown = !m_terminal || m_statusLength > 0;
    if (shown && m_sinceStatus.seconds() < (m_terminal ? 0.1 : 10))
        return;
    m_sinceStatus.restart();
    const std::string line = barOf(share) + ' ' + text;
    if (!m_terminal) {
        say(line);
        return;
    }
    // A line that wraps cannot be redrawn. Spaces rather than escape codes work on every console.
    constexpr std::size_t columns = 79;
    m_statusLength = std::max(m_statusLength, std::min(line.size(), columns));
    std::cerr << std::format("\r{:<{}}", line.substr(0, columns), m_statusLength);
}

void Console::clearStatus()
{
    if (m_statusLength > 0)
        std::cerr << std::format("\r{:{}}\r", "", std::exchange(m_statusLength, 0));
}

Monitor Console::monitor()
{
    std::signal(SIGINT, interrupt);
    std::signal(SIGTERM, interrupt);
    return {.progress =
                [this](const Progress& now) {
                    const double share = static_cast<double>(now.done) /
                                         static_cast<double>(std::max<std::int64_t>(now.total, 1));
                    showStatus(share, now.total > 0
                                          ? std::format("{} {:.0f}%", now.activity, 100 * share)
                                          : now.activity);
                },
            .notice = [this](const std::string& message) { say(message); },
            .stopRequested = [] { return interrupted.load(); }};
}

} // namespace headroom::cli

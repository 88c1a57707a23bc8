#pragma once

#include "engine/core/monitor.h"
#include "engine/core/stopwatch.h"
#include "engine/text/json.h"

#include <string>

namespace headroom::cli {

/// The result goes to standard output, as JSON or as text. All else goes to standard error: a
/// status line that is redrawn on a terminal, and written every few seconds into a log.
class Console {
public:
    Console();

    /// For `--json` to set.
    bool& wantsJson() { return m_json; }
    void printResult(const Json& json, const std::string& text);
    /// For a result that is too large to hold: a piece of either form.
    void printPiece(std::string_view json, std::string_view text);
    void printError(const std::string& message);
    /// A further key for the JSON of an error, should one follow.
    void addToError(const std::string& key, Json value) { m_error[key] = std::move(value); }

    void say(const std::string& line);
    void showStatus(double share, const std::string& text);

    /// From this call on, the first Ctrl+C is a request to stop and the second ends the program.
    Monitor monitor();

private:
    void clearStatus();

    Json m_error;
    bool m_json = false;
    bool m_terminal;
    std::size_t m_statusLength = 0;
    Stopwatch m_sinceStatus;
};

} // namespace headroom::cli

#pragma once

#include "engine/text/json.h"
#include "tests/support/json_printing.h"

#include <QMap>
#include <QProcess>

#include <functional>
#include <variant>

namespace headroom::test {

using Word = std::variant<const char*, std::string, Path>;
using Words = std::vector<Word>;

Words operator+(Words first, const Words& second);

struct Outcome {
    int status = -1; ///< -1 if the program was killed or hung.
    Json json;
    std::string errors;
};

/// The real `headroom` program, run with `--json`.
class Cli {
public:
    explicit Cli(const Words& words, const QMap<QString, QString>& environment = {});
    ~Cli();

    Outcome finish(std::chrono::minutes limit = std::chrono::minutes(5));
    /// Polls every millisecond. False if the program ends first, or after two minutes.
    bool waitUntil(const std::function<bool()>& condition);

    /// Waits that long for the program to end.
    bool isRunningAfter(std::chrono::milliseconds wait);

    qint64 pid() const { return m_process.processId(); }

private:
    QProcess m_process;
};

Outcome runCli(const Words& words, const QMap<QString, QString>& environment = {});

/// The events of one kind in a run's log, read as an outside script would.
std::vector<Json> loggedEvents(const Path& run, const std::string& kind);

} // namespace headroom::test

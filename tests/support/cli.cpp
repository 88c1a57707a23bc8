#include "tests/support/cli.h"

#include "engine/core/overloaded.h"
#include "engine/core/qt_strings.h"
#include "engine/system/process.h"

#include <QDeadlineTimer>

#include <fstream>

namespace headroom::test {

Words operator+(Words first, const Words& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Cli::Cli(const Words& words, const QMap<QString, QString>& environment)
{
    QStringList arguments;
    for (const Word& word : words)
        arguments << std::visit(Overloaded{[](const Path& path) { return pathToQString(path); },
                                           [](const auto& text) { return toQString(text); }},
                                word);
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    for (const auto& [name, value] : environment.asKeyValueRange())
        variables.insert(name, value);
    m_process.setProcessEnvironment(variables);
#ifndef Q_OS_WIN
    // A group of its own, as under a shell, so that a test can signal program and worker at once.
    m_process.setUnixProcessParameters(QProcess::UnixProcessFlag::CreateNewSession);
#endif
    m_process.start(pathToQString(programFolder() / "headroom"), arguments << "--json");
    m_process.waitForStarted();
}

Cli::~Cli()
{
    m_process.kill();
    m_process.waitForFinished();
}

Outcome Cli::finish(std::chrono::minutes limit)
{
    m_process.waitForFinished(static_cast<int>(std::chrono::milliseconds(limit).count()));
    const bool exited =
        m_process.state() == QProcess::NotRunning && m_process.exitStatus() == QProcess::NormalExit;
    return {exited ? m_process.exitCode() : -1,
            Json::parse(m_process.readAllStandardOutput().toStdString(), nullptr, false),
            m_process.readAllStandardError().toStdString()};
}

bool Cli::waitUntil(const std::function<bool()>& condition)
{
    const QDeadlineTimer deadline(std::chrono::minutes(2));
    while (!condition()) {
        if (!isRunningAfter(std::chrono::milliseconds(1)) || deadline.hasExpired())
            return false;
    }
    return true;
}

bool Cli::isRunningAfter(std::chrono::milliseconds wait)
{
    return !m_process.waitForFinished(static_cast<int>(wait.count())) &&
           m_process.state() != QProcess::NotRunning;
}

Outcome runCli(const Words& words, const QMap<QString, QString>& environment)
{
    return Cli(words, environment).finish();
}

std::vector<Json> loggedEvents(const Path& run, const std::string& kind)
{
    std::vector<Json> events;
    std::ifstream log(run / "events.jsonl");
    for (std::string line; std::getline(log, line) && !log.eof();) {
        // A live run may be repairing or writing the line that is being read.
        if (Json event = Json::parse(line, nullptr, false);
            event.is_object() && event["event"] == kind)
            events.push_back(std::move(event));
    }
    return events;
}

} // namespace headroom::test

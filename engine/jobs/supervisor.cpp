#include "engine/jobs/supervisor.h"

#include "engine/core/qt_strings.h"
#include "engine/core/system.h"
#include "engine/core/text.h"

#include <QProcess>
#include <QScopeGuard>
#include <QTemporaryDir>

#include <csignal>
#include <format>

namespace headroom {
namespace {

void start(QProcess& worker, const Path& jobFile)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    // Idle OpenMP threads would spin for 200 ms, on cores that the loader and the window need.
    if (!environment.contains("KMP_BLOCKTIME"))
        environment.insert("KMP_BLOCKTIME", "1");
    worker.setProcessEnvironment(environment);
#ifndef Q_OS_WIN
    // Ctrl+C reaches the whole process group, perhaps while the worker still loads its libraries.
    worker.setChildProcessModifier([] { std::signal(SIGINT, SIG_IGN); });
#endif
    const Path program = programFolder() / "headroom-worker";
    worker.start(pathToQString(program), {pathToQString(jobFile)});
    if (!worker.waitForStarted(-1))
        throw failure(
            std::format("cannot start the worker ({})", worker.errorString().toStdString()),
            program, "install Headroom again");
}

Error deathOf(const QProcess& worker, const QByteArray& errorOutput)
{
    const std::vector<std::string> lastWords = split(errorOutput.toStdString(), "\n");
    const std::string detail =
        lastWords.empty() ? "" : " after printing '" + lastWords.back() + "'";
#ifndef Q_OS_WIN
    if (worker.exitStatus() == QProcess::CrashExit && worker.exitCode() == SIGKILL)
        return failure("the worker was killed, by another program or by the system for lack of "
                       "memory");
#endif
    return failure(
        std::format("the worker ended unexpectedly with code {}{}", worker.exitCode(), detail));
}

} // namespace

void runInWorker(const Job& job, const EventSink& sink, const std::function<bool()>& stopRequested)
{
    const QTemporaryDir scratch;
    if (!scratch.isValid())
        throw failure("cannot create a temporary folder (" + scratch.errorString().toStdString() +
                      ")");
    const Path jobFile = toPath(scratch.filePath("job.json"));
    writeJob(jobFile, job);

    QProcess worker;
    start(worker, jobFile);
    const auto reaper = qScopeGuard([&worker] {
        worker.kill();
        worker.waitForFinished();
    });

    std::optional<ErrorEvent> error;
    QByteArray errorOutput;
    for (bool running = true, stopSent = false; running;) {
        worker.waitForReadyRead(50);
        running = worker.state() != QProcess::NotRunning;
        errorOutput = (errorOutput + worker.readAllStandardError()).right(4096);
        while (worker.canReadLine()) {
            const std::optional<Event> event = parseEvent(worker.readLine().toStdString());
            if (event && std::holds_alternative<ErrorEvent>(*event))
                error = std::get<ErrorEvent>(*event);
            else if (event)
                sink(*event);
        }
        if (running && !stopSent && stopRequested()) {
            worker.write(QByteArrayView(stopMessage).toByteArray() + '\n');
            stopSent = true;
        }
    }
    if (error)
        throw error->toError();
    if (worker.exitStatus() != QProcess::NormalExit || worker.exitCode() != 0)
        throw deathOf(worker, errorOutput);
}

} // namespace headroom

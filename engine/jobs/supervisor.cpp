#include "engine/jobs/supervisor.h"

#include "engine/core/qt_strings.h"
#include "engine/core/stopwatch.h"
#include "engine/core/version.h"
#include "engine/planning/cards.h"
#include "engine/system/child_process.h"
#include "engine/system/platform.h"
#include "engine/system/process.h"
#include "engine/text/text.h"

#include <QProcess>
#include <QScopeGuard>
#include <QTemporaryDir>

#include <csignal>
#include <format>

namespace headroom {
namespace {

class Watchdog {
public:
    explicit Watchdog(SilenceLimit limit) : m_limit(limit) {}

    void hear()
    {
        m_limit.expectedSeconds = std::max(m_limit.expectedSeconds, std::exchange(m_silence, 0));
    }

    /// To be called several times a second.
    void check()
    {
        // A longer gap means that this program was suspended too.
        m_silence += std::min(m_sinceCheck.seconds(), 0.5);
        m_sinceCheck.restart();
        if (m_silence > (m_limit.seconds ? *m_limit.seconds : 60 + 20 * m_limit.expectedSeconds))
            throw Error(Error::Kind::WorkerLost,
                        "the worker showed no progress for " + formatDuration(m_silence));
    }

private:
    SilenceLimit m_limit;
    Stopwatch m_sinceCheck;
    double m_silence = 0;
};

void start(QProcess& worker, const Path& jobFile)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    // Idle OpenMP threads would spin for 200 ms, on cores that the loader and the window need.
    if (!environment.contains("KMP_BLOCKTIME"))
        environment.insert("KMP_BLOCKTIME", "1");
    // Loading all kernels at once would take a gigabyte of the card. This order is NVML's.
    environment.insert("CUDA_MODULE_LOADING", "LAZY");
    environment.insert("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
    worker.setProcessEnvironment(environment);
    startChild(worker, workerProgram(), {pathToQString(jobFile)});
}

Error deathOf(const QProcess& worker, const QByteArray& errorOutput)
{
    const std::vector<std::string> lastWords = split(errorOutput.toStdString(), "\n");
    const std::string detail =
        lastWords.empty() ? "" : " after printing '" + lastWords.back() + "'";
#ifndef Q_OS_WIN
    if (worker.exitStatus() == QProcess::CrashExit && worker.exitCode() == SIGKILL)
        return {Error::Kind::WorkerLost, "the worker was killed"};
#endif
    return {Error::Kind::WorkerLost,
            std::format("the worker ended unexpectedly with code {}{}", worker.exitCode(), detail)};
}

} // namespace

Path cudaFolder()
{
    return programFolder().parent_path() / (std::string("cuda-") + productVersion());
}

Path workerProgram()
{
    const Path name = programName("headroom-worker");
    const Path withCuda = cudaFolder() / "bin" / name;
    return fs::exists(withCuda) && !listCards().empty() ? withCuda : programFolder() / name;
}

void runInWorker(const Job& job, const EventSink& sink, const std::function<bool()>& stopRequested,
                 SilenceLimit silence)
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
    Watchdog watchdog(silence);
    for (bool running = true, stopSent = false; running;) {
        worker.waitForReadyRead(50);
        running = worker.state() != QProcess::NotRunning;
        errorOutput = (errorOutput + worker.readAllStandardError()).right(4096);
        while (worker.canReadLine()) {
            const std::optional<Event> event = parseEvent(worker.readLine().toStdString());
            if (!event)
                continue;
            watchdog.hear();
            if (std::holds_alternative<ErrorEvent>(*event))
                error = std::get<ErrorEvent>(*event);
            else if (!std::holds_alternative<PulseEvent>(*event))
                sink(*event);
        }
        watchdog.check();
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

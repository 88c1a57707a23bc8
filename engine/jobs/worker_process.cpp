#include "engine/jobs/worker_process.h"

#include "engine/core/qt_strings.h"
#include "engine/core/stopwatch.h"
#include "engine/core/version.h"
#include "engine/planning/cards.h"
#include "engine/system/child_process.h"
#include "engine/system/platform.h"
#include "engine/system/process.h"
#include "engine/text/text.h"

#include <QProcess>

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

void startWorker(QProcess& worker)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    // Idle OpenMP threads would spin for 200 ms, on cores that the loader and the window need.
    if (!environment.contains("KMP_BLOCKTIME"))
        environment.insert("KMP_BLOCKTIME", "1");
    // Loading all kernels at once would take a gigabyte of the card. This order is NVML's.
    environment.insert("CUDA_MODULE_LOADING", "LAZY");
    environment.insert("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
    worker.setProcessEnvironment(environment);
    startChild(worker, workerProgram(), {"--serve"});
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

class WorkerProcess::Pipe {
public:
    struct Received {
        std::vector<Reply> replies;
        std::optional<Error> death; ///< Set if no more will come.
    };

    Pipe() { startWorker(m_process); }
    ~Pipe() { kill(); }

    std::int64_t pid() const { return m_process.processId(); }

    void send(const std::string& line)
    {
        if (m_process.state() == QProcess::NotRunning)
            return;
        m_process.write(line.data(), std::ssize(line));
        m_process.waitForBytesWritten(pollMilliseconds);
    }

    /// Waits a moment if there is nothing to read.
    Received receive()
    {
        if (!m_process.canReadLine())
            m_process.waitForReadyRead(pollMilliseconds);
        m_errorOutput = (m_errorOutput + m_process.readAllStandardError()).right(4096);
        Received received;
        if (m_process.state() == QProcess::NotRunning)
            received.death = deathOf(m_process, m_errorOutput);
        while (m_process.canReadLine()) {
            if (std::optional<Reply> reply = parseReply(m_process.readLine().toStdString()))
                received.replies.push_back(std::move(*reply));
        }
        return received;
    }

    bool isRunning()
    {
        return m_process.state() != QProcess::NotRunning && !m_process.waitForFinished(0);
    }

    void kill()
    {
        m_process.kill();
        m_process.waitForFinished();
    }

private:
    static constexpr int pollMilliseconds = 50;

    QProcess m_process;
    QByteArray m_errorOutput;
};

WorkerProcess::WorkerProcess()
{
    onOwnThread([this] {
        m_pipe = std::make_unique<Pipe>();
        m_pid = m_pipe->pid();
    });
}

WorkerProcess::~WorkerProcess()
{
    onOwnThread([this] { m_pipe.reset(); });
}

void WorkerProcess::onOwnThread(const std::function<void()>& work)
{
    m_thread.submit(std::packaged_task<void()>(work)).get();
}

bool WorkerProcess::isRunning()
{
    bool running = false;
    onOwnThread([&] { running = m_pipe->isRunning(); });
    return running;
}

void WorkerProcess::run(const Job& job, const EventSink& sink, const ControlSource& control,
                        SilenceLimit silence)
{
    Request request{++m_lastId, job, control()};
    onOwnThread([&] { m_pipe->send(toLine(request)); });
    request.job.reset();
    bool isInSink = false;
    const auto guardedSink = [&](const Event& event) {
        isInSink = true;
        sink(event);
        isInSink = false;
    };
    try {
        follow(request, guardedSink, control, silence);
    } catch (...) {
        request.control.stop = true;
        onOwnThread([&] { isInSink ? m_pipe->send(toLine(request)) : m_pipe->kill(); });
        throw;
    }
}

void WorkerProcess::follow(Request& request, const EventSink& sink, const ControlSource& control,
                           SilenceLimit silence)
{
    for (Watchdog watchdog(silence);; watchdog.check()) {
        Pipe::Received received;
        onOwnThread([&] { received = m_pipe->receive(); });
        for (const auto& [id, event] : received.replies) {
            watchdog.hear();
            if (id != request.id && id != 0)
                continue; // From a request that was cancelled.
            if (const auto* error = std::get_if<ErrorEvent>(&event))
                throw error->toError();
            if (std::holds_alternative<DoneEvent>(event))
                return;
            if (!std::holds_alternative<PulseEvent>(event))
                sink(event);
        }
        if (received.death)
            throw Error(*received.death);
        Control now = control();
        now.stop = now.stop || request.control.stop;
        if (std::exchange(request.control, now) != now)
            onOwnThread([&] { m_pipe->send(toLine(request)); });
    }
}

} // namespace headroom

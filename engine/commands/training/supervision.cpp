#include "engine/commands/training/supervision.h"

#include "engine/commands/machine/devices.h"
#include "engine/commands/training/planning.h"
#include "engine/core/overloaded.h"
#include "engine/jobs/event_log.h"
#include "engine/jobs/history.h"
#include "engine/jobs/worker_process.h"
#include "engine/planning/cards.h"
#include "engine/planning/plan_file.h"
#include "engine/system/file_lock.h"
#include "engine/system/memory.h"
#include "engine/system/process.h"

#include <format>

namespace headroom {
namespace {

constexpr int mostRestarts = 25;
constexpr int mostRestartsWithoutProgress = 5;

bool isStillThere(const DeviceList& devices)
{
    return devices.size() == 1 &&
           (!devices.hasCards() || *devices.front().card < std::ssize(listCards()));
}

class RunSupervisor {
public:
    RunSupervisor(const RunFolder& run, const FitAssessment& assessment, const Monitor& monitor,
                  const EventSink& sink)
        : m_run(run),
          m_monitor(monitor),
          m_sink(sink),
          m_job{run.path(), assessment.profile},
          m_silence{resumeSettingsOf(run).hangSeconds, assessment.forecast.passSeconds}
    {
    }

    EndEvent run()
    {
        while (!m_end) {
            const std::int64_t kills = killsForMemory();
            try {
                runInWorker(
                    m_job, std::bind_front(&RunSupervisor::relay, this),
                    [this] { return control(); }, m_silence);
                if (!m_end)
                    throw failure("the worker ended without a result");
            } catch (const Error& error) {
                if (!m_started && error.kind() == Error::Kind::BadInput)
                    throw;
                if (!m_end)
                    handle(error,
                           error.kind() == Error::Kind::WorkerLost && killsForMemory() > kills);
            }
        }
        return *m_end;
    }

private:
    bool stopRequested() const
    {
        std::error_code unknown;

        return m_monitor.stopRequested() || fs::exists(m_run.stopRequest(), unknown);
    }

    /// Other programs leave their requests in the run's folder, and only this passes them on.
    Control control()
    {
        try {
            // None is ever taken back, so an empty answer means that the folder is out of reach.
            if (Overrides now = m_run.adjustments(); !now.empty())
                m_adjustments = std::move(now);
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
            // A file that has become unreadable is no reason to end the run. A resume reports it.
        }
        std::error_code unknown;
        return {stopRequested(), fs::exists(m_run.pauseRequest(), unknown), m_adjustments};
    }

    void relay(const Event& event)
    {
        if (const auto* request = std::get_if<PauseRequestEvent>(&event)) {
            m_run.setPaused(request->paused);
            return;
        }
        const auto onStart = [this](const StartEvent& start) {
            m_started = true;
            m_step = start.step;
            m_precision = start.precision;
            m_predictedPeak = start.predictedPeak;
            // Real peaks have been up to 4% above their forecasts.
            m_reservation = reserveOn(start.device, start.predictedPeak + start.predictedPeak / 10);
        };
        const auto onRecovery = [this](const RecoveryEvent& recovery) {
            ++m_job.recoveries;
            m_monitor.notice(
                std::format("At step {}: {}; {}.", recovery.step, recovery.cause, recovery.action));
        };
        const auto onOther = [this](const auto& other) {
            if constexpr (requires { other.message; })
                m_monitor.notice(other.message);
        };
        std::visit(Overloaded{onStart, onRecovery, onOther,
                              [this](const StepEvent& step) { m_step = step.step; },
                              [this](const CheckpointEvent&) { m_restartsWithoutProgress = 0; },
                              [this](const EndEvent& end) { m_end = end; }},
                   event);
        m_sink(event);
    }

    /// For events that there is no worker to log.
    void log(const Event& event)
    {
        if (const auto lock = FileLock::acquire(m_run.workerLock()))
            EventLog(m_run.eventsFile()).append(event);
        relay(event);
    }

    void handle(const Error& error, bool killedForMemory)
    {
        const Error loss =
            killedForMemory
                ? Error(Error::Kind::OutOfMemory, "the system killed the worker for lack of memory")
                : error;
        if (error.kind() != Error::Kind::WorkerLost || m_restarts == mostRestarts ||
            m_restartsWithoutProgress == mostRestartsWithoutProgress) {
            end(RunStatus::Failed, loss);
        } else if (stopRequested()) {
            end(RunStatus::Stopped, loss);
        } else {
            ++m_restarts;
            ++m_restartsWithoutProgress;
            // The first worker may have left the profile's precision, after its self-check.
            if (m_started && m_precision != m_job.profile.mode().precision)
                m_job.profile =
                    assessJob(m_run.dataset(), resumeSettingsOf(m_run), m_monitor).profile;
            m_job.stepsDown += killedForMemory ? 1 : 0;
            log(RecoveryEvent{m_step + 1, loss.cause(),
                              std::format("restarted from the last checkpoint{}",
                                          killedForMemory ? ", with a smaller plan" : "")});
        }
    }

    void end(RunStatus status, const Error& error)
    {
        const History history = History::read(m_run.eventsFile());
        EndEvent end{.status = status,
                     .steps = history.lastStep(),
                     .message = error.what(),
                     .predictedPeak = m_predictedPeak,
                     .recoveries = m_job.recoveries,
                     .outOfMemory = error.kind() == Error::Kind::OutOfMemory};
        for (const StepEvent& step : history.steps)
            end.peakMemory = std::max(end.peakMemory, step.memory);
        if (error.advice().empty())
            end.message += " Resume the run to continue from its last checkpoint.";
        if (end.outOfMemory)
            end.message += waysToTakeLess();
        log(end);
    }

    std::string waysToTakeLess() const
    try {
        const Dataset dataset = m_run.dataset();
        Settings settings = resumeSettingsOf(m_run);
        const FitAssessment now = assessJob(dataset, settings, m_monitor);
        if (!now.fits)
            return ' ' + now.explanation();
        // By its forecast the run fits, so the advice is for a budget in which it would not.
        settings.memory = now.minimum / 10 * 9;
        FitAssessment tighter = assessJob(dataset, settings, m_monitor);
        std::erase_if(tighter.suggestions,
                      [](const FitSuggestion& way) { return way.options.front() == "--memory"; });
        return tighter.suggestions.empty()
                   ? ""
                   : " Each of these changes would use less memory:" + tighter.listOfSuggestions();
    } catch (const Error&) {
        return {}; // Measuring another model takes memory too.
    }

    const RunFolder& m_run;
    const Monitor& m_monitor;
    const EventSink& m_sink;
    TrainJob m_job;
    SilenceLimit m_silence;
    Overrides m_adjustments = m_run.adjustments();

    bool m_started = false;
    Precision m_precision = Precision::Fp32;
    std::int64_t m_step = 0;
    Bytes m_predictedPeak = 0;
    std::optional<CardClaim> m_reservation;
    int m_restarts = 0;
    int m_restartsWithoutProgress = 0;
    std::optional<EndEvent> m_end;
};

} // namespace

EndEvent superviseRun(const RunFolder& run, const FitAssessment& assessment, const Monitor& monitor,
                      const EventSink& sink)
{
    return RunSupervisor(run, assessment, monitor, sink).run();
}

Settings resumeSettingsOf(const RunFolder& run, const Overrides& overrides)
{
    Settings settings = withOverrides(run.adjustedSettings(), overrides);
    const std::optional<Path> weights =
        fs::exists(run.lastCheckpoint()) ? run.lastCheckpoint() : run.origin().initialWeights;
    settings.weights = weights ? toUtf8(*weights) : "none";

    if (const std::optional<Plan> stored = readPlanIfAny(run.planFile())) {
        if (!settings.threads && !overrides.contains("threads") && stored->threads <= usableCores())
            settings.threads = stored->threads;
        if (!settings.device && !overrides.contains("device") && isStillThere(stored->device))
            settings.device = stored->device;
        // Timing the card anew might come to another precision, and so to another result.
        const bool sameCard = stored->device.hasCards() && settings.device == stored->device;
        if (sameCard && !settings.precision && !overrides.contains("precision"))
            settings.precision = stored->precision;
    }
    return settings;
}

} // namespace headroom

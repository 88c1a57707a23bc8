#include "engine/commands/prediction/prediction_session.h"

#include "engine/commands/machine/devices.h"
#include "engine/core/overloaded.h"
#include "engine/jobs/card_fallback.h"
#include "engine/jobs/worker_process.h"

#include <QScopeGuard>

#include <condition_variable>

namespace headroom {
namespace {

bool isClaimedByTraining(const Card& card)
{
    return CardClaim::exists(CardClaim::Use::Training, card);
}

std::set<Path> liveTrainings()
{
    return CardClaim::holders(CardClaim::Use::Training, CardClaim::host());
}

} // namespace

/// The claims come before the process, so that they are held until it has ended.
struct PredictionSession::Worker {
    DeviceId
        device; ///< A process gives a card's context back only by ending, so this never changes.
    std::optional<Card> card; ///< If the session chose it, and so leaves it to a training.
    CardClaim cardClaim{CardClaim::Use::Prediction,
                        card ? std::vector{*card} : std::vector<Card>()};
    std::optional<CardClaim> idleClaim;
    /// Those were planned before it took any memory, and so have no need of that.
    std::set<Path> earlierTrainings = liveTrainings();
    bool replacesFailedCard = false;
    WorkerProcess process;
};

PredictionSession::PredictionSession(std::chrono::milliseconds idleLimit) : m_idleLimit(idleLimit)
{
}

PredictionSession::~PredictionSession() = default;

std::unique_lock<std::timed_mutex> PredictionSession::awaitTurn(const Monitor& monitor)
{
    return monitor.awaitTurn(m_turn, "Waiting for another prediction to finish");
}

ModelSource PredictionSession::findModel(const Path& run, const Monitor& monitor,
                                         const PixelMapping& mapping, MergedClassNaming naming)
{
    const std::unique_lock turn = awaitTurn(monitor);
    return m_lookup.find(run, monitor, mapping, naming);
}

void PredictionSession::predict(const PredictJob& job, const Monitor& monitor,
                                const Receiver& receive)
{
    std::size_t done = 0;
    const auto advance = [&] {
        monitor.advance({"Detecting", static_cast<std::int64_t>(done), std::ssize(job.images)});
    };
    const auto onRecovery = [&](const RecoveryEvent& recovery) {
        monitor.notice(
            std::format("At image {}: {}; {}.", recovery.step, recovery.cause, recovery.action));
    };
    const auto relay = [&](const Event& event) {
        std::visit(Overloaded{[&](const DetectionsEvent& result) { receive(done++, result); },
                              [&](const NoticeEvent& notice) { monitor.notice(notice.message); },
                              onRecovery, [](const auto&) {}},
                   event);
        advance();
    };
    advance();

    const std::unique_lock turn = awaitTurn(monitor);
    m_watcher = {};
    const auto becomeIdle = qScopeGuard([this] {
        if (!m_worker)
            return;
        m_worker->idleClaim.emplace(CardClaim::Use::IdleWorker, std::vector{CardClaim::host()});
        m_watcher = std::jthread(std::bind_front(&PredictionSession::endWhenUnwanted, this));
    });
    serve(job, relay, monitor);
    if (done < job.images.size())
        throw Error(Error::Kind::Cancelled, "cancelled");
}

void PredictionSession::serve(PredictJob job, const EventSink& sink, const Monitor& monitor)
{
    std::optional<Card> chosen;
    if (job.resources.device) {
        const DeviceList named{*job.resources.device};
        job.resources.device = devicesFor(named, cardsFor(named)).front();
    } else if (m_worker && (m_worker->card ? !isClaimedByTraining(*m_worker->card)
                                           : m_worker->replacesFailedCard)) {
        job.resources.device = m_worker->device;
        chosen = m_worker->card;
    } else {
        const std::vector<Card> cards = listCards();
        const std::optional<std::size_t> index = cardForPrediction(cards, job.resources.memory);
        job.resources.device = index ? DeviceId::cuda(static_cast<int>(*index)) : DeviceId::cpu();
        chosen = index ? std::optional(cards[*index]) : std::nullopt;
    }

    std::optional<PredictJob> rest = job;
    if (chosen) {
        job.allowsCpuFallback = true;
        rest = predictWithCpuFallback(
            job, [&](const auto&... arguments) { runOnDevice(arguments..., chosen); }, sink,
            monitor.stopRequested, [&chosen] { return isClaimedByTraining(*chosen); });
    }
    if (!rest)
        return;
    const bool cardHasFailed = chosen && !isClaimedByTraining(*chosen);
    runOnDevice(*rest, sink, monitor.stopRequested);
    // Trying that card again would cost every request the start of two workers.
    m_worker->replacesFailedCard = m_worker->replacesFailedCard || cardHasFailed;
}

void PredictionSession::runOnDevice(const PredictJob& job, const EventSink& sink,
                                    const std::function<bool()>& stop,
                                    const std::optional<Card>& claimed)
{
    if (m_worker && (m_worker->device != job.resources.device || !m_worker->process.isRunning()))
        endWorker();
    const bool isFresh = !m_worker;
    if (isFresh) {
        m_worker = std::make_unique<Worker>(job.resources.device.value(), claimed);
        m_pid = m_worker->process.pid();
    }
    m_worker->idleClaim.reset();

    bool hasAnswered = false;
    const auto relay = [&](const Event& event) {
        hasAnswered = true;
        sink(event);
    };
    try {
        m_worker->process.run(job, relay, stoppedBy(stop));
        return;
    } catch (const Error& error) {
        if (!m_worker->process.isRunning())
            endWorker();
        // One that was kept may have died just before this request, or of an earlier one.
        if (isFresh || hasAnswered || error.kind() != Error::Kind::WorkerLost)
            throw;
    }
    runOnDevice(job, sink, stop, claimed);
}

void PredictionSession::endWhenUnwanted(const std::stop_token& stop)
{
    const auto deadline = std::chrono::steady_clock::now() + m_idleLimit;
    std::mutex unshared;
    std::unique_lock sleeping(unshared);
    std::condition_variable_any alarm;
    while (!alarm.wait_for(sleeping, stop, std::chrono::milliseconds(200),
                           [&stop] { return stop.stop_requested(); })) {
        // A request waits for this thread while it holds the turn.
        const std::unique_lock turn(m_turn, std::try_to_lock);
        if (!turn)
            continue;
        if (m_worker &&
            (std::chrono::steady_clock::now() >= deadline || !m_worker->process.isRunning() ||
             !std::ranges::includes(m_worker->earlierTrainings, liveTrainings())))
            endWorker();
        if (!m_worker)
            return;
    }
}

void PredictionSession::endWorker()
{
    m_worker.reset();
    m_pid = 0;
}

void PredictionSession::release()
{
    if (const std::unique_lock turn(m_turn, std::chrono::milliseconds(100)); turn)
        endWorker();
}

std::optional<std::int64_t> PredictionSession::workerPid() const
{
    const std::int64_t pid = m_pid;
    return pid != 0 ? std::optional(pid) : std::nullopt;
}

} // namespace headroom

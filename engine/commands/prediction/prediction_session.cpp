#include "engine/commands/prediction/prediction_session.h"

#include "engine/catalogue/segmenting_memory.h"
#include "engine/commands/machine/devices.h"
#include "engine/core/overloaded.h"
#include "engine/jobs/card_fallback.h"
#include "engine/jobs/worker_process.h"

#include <QScopeGuard>

#include <condition_variable>

namespace headroom {
namespace {

std::set<Path> liveTrainings()
{
    return CardClaim::holders(CardClaim::Use::Training, CardClaim::host());
}

} // namespace

/// Where a worker runs. A process gives a card's context back only by ending, so this never
/// changes.
struct PredictionSession::Placement {
    DeviceId device = DeviceId::cpu();
    std::optional<Card> card;  ///< If the session chose it, and so leaves it to a new training.
    std::set<Path> sharedWith; ///< The trainings that were on it already.
    std::optional<Bytes> room; ///< That those leave.

    bool isWantedByTraining() const
    {
        return card && !std::ranges::includes(sharedWith,
                                              CardClaim::holders(CardClaim::Use::Training, *card));
    }
};

/// The claims come before the process, so that they are held until it has ended.
struct PredictionSession::Worker {
    Placement placement;
    CardClaim cardClaim{CardClaim::Use::Prediction,
                        placement.card ? std::vector{*placement.card} : std::vector<Card>()};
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

Path PredictionSession::findPublished(const PublishedWeights& weights, const Monitor& monitor,
                                      std::string_view otherwise)
{
    const std::unique_lock turn = awaitTurn(monitor);
    return m_lookup.findPublished(weights, monitor, otherwise);
}

void PredictionSession::predict(const PredictJob& job, const Monitor& monitor,
                                const Receiver& receive)
{
    request(job.images.size(), monitor, receive,
            [&](const EventSink& sink) { serve(job, sink, monitor); });
    if (job.video && monitor.stopRequested())
        throw Error(Error::Kind::Cancelled, "cancelled");
}

void PredictionSession::segment(const SegmentJob& job, const Monitor& monitor,
                                const Receiver& receive)
{
    request(job.images.size(), monitor, receive,
            [&](const EventSink& sink) { serve(job, sink, monitor); });
}

void PredictionSession::learn(const LearnJob& job, const Monitor& monitor)
{
    request(0, monitor, {},
            [&](const EventSink& sink) { runAt({}, job, sink, monitor.stopRequested); });
    if (monitor.stopRequested())
        throw Error(Error::Kind::Cancelled, "cancelled");
}

void PredictionSession::request(std::size_t images, const Monitor& monitor, const Receiver& receive,
                                const std::function<void(const EventSink&)>& work)
{
    std::size_t done = 0;
    Progress progress{"Detecting", 0, static_cast<std::int64_t>(images)};
    const auto onDetections = [&](const DetectionsEvent& result) {
        receive(done++, result);
        ++progress.done;
    };
    const auto onRecovery = [&](const RecoveryEvent& recovery) {
        monitor.notice(
            std::format("At image {}: {}; {}.", recovery.step, recovery.cause, recovery.action));
    };
    const auto relay = [&](const Event& event) {
        std::visit(Overloaded{onDetections, onRecovery,
                              [&](const ProgressEvent& now) {
                                  progress = {now.activity, now.done, now.total};
                              },
                              [&](const NoticeEvent& notice) { monitor.notice(notice.message); },
                              [](const auto&) {}},
                   event);
        monitor.advance(progress);
    };
    if (images > 0)
        monitor.advance(progress);

    const std::unique_lock turn = awaitTurn(monitor);
    m_watcher = {};
    const auto becomeIdle = qScopeGuard([this] {
        if (!m_worker)
            return;
        m_worker->idleClaim.emplace(CardClaim::Use::IdleWorker, std::vector{CardClaim::host()});
        m_watcher = std::jthread(std::bind_front(&PredictionSession::endWhenUnwanted, this));
    });
    work(relay);
    if (done < images)
        throw Error(Error::Kind::Cancelled, "cancelled");
}

PredictionSession::Placement PredictionSession::placementFor(const PredictionResources& resources,
                                                             bool sharesCard) const
{
    if (resources.device) {
        const DeviceList named{*resources.device};
        return {devicesFor(named, cardsFor(named)).front()};
    }
    if (m_worker && (m_worker->placement.card ? !m_worker->placement.isWantedByTraining()
                                              : m_worker->replacesFailedCard))
        return m_worker->placement;
    const std::vector<Card> cards = listCards();
    if (const std::optional<std::size_t> index = cardForPrediction(cards, resources.memory))
        return {DeviceId::cuda(static_cast<int>(*index)), cards[*index]};
    for (int index = 0; const Card& card : cards) {
        const std::set<Path> trainings = CardClaim::holders(CardClaim::Use::Training, card);
        const Bytes room =
            std::min(roomBesideTrainings(card), resources.memory.value_or(card.total));
        if (sharesCard && room >= typicalContext + segmentingMemory)
            return {DeviceId::cuda(index), card, trainings, room};
        ++index;
    }
    return {};
}

template <typename ImageJob>
void PredictionSession::serve(ImageJob job, const EventSink& sink, const Monitor& monitor)
{
    const Placement placement = placementFor(job.resources, std::is_same_v<ImageJob, SegmentJob>);
    job.resources.device = placement.device;
    if (!placement.card) {
        runAt(placement, job, sink, monitor.stopRequested);
        return;
    }
    job.allowsCpuFallback = true;
    const auto runOnCard = [&](ImageJob own, const EventSink& relay,
                               const std::function<bool()>& stop) {
        own.resources.memory = placement.room ? placement.room : own.resources.memory;
        runAt(placement, own, relay, stop);
    };
    const std::optional<ImageJob> rest =
        predictWithCpuFallback(job, runOnCard, sink, monitor.stopRequested,
                               [&placement] { return placement.isWantedByTraining(); });
    if (!rest)
        return;
    const bool cardHasFailed = !placement.isWantedByTraining();
    runAt({}, *rest, sink, monitor.stopRequested);
    // Trying that card again would cost every request the start of two workers.
    m_worker->replacesFailedCard = m_worker->replacesFailedCard || cardHasFailed;
}

void PredictionSession::runAt(const Placement& placement, const Job& job, const EventSink& sink,
                              const std::function<bool()>& stop)
{
    if (m_worker &&
        (m_worker->placement.device != placement.device ||
         m_worker->placement.sharedWith != placement.sharedWith || !m_worker->process.isRunning()))
        endWorker();
    const bool isFresh = !m_worker;
    if (isFresh) {
        m_worker = std::make_unique<Worker>(placement);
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
    runAt(placement, job, sink, stop);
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

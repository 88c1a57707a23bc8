#pragma once

#include "engine/commands/prediction/model_lookup.h"
#include "engine/jobs/events.h"
#include "engine/jobs/job.h"
#include "engine/planning/card_claim.h"

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

namespace headroom {

/// Predicts in a worker that stays up between requests with its model loaded, so that a second
/// request costs only its forward passes. Any thread may use it; requests are served in turn.
///
/// The worker ends, and so gives back all of its memory, when it has been idle for long or when any
/// of the user's programs starts a training. If it has ended or died, the next request starts
/// another.
class PredictionSession {
public:
    using Receiver = std::function<void(std::size_t image, const DetectionsEvent& result)>;

    explicit PredictionSession(std::chrono::milliseconds idleLimit = std::chrono::minutes(1));
    ~PredictionSession();

    /// See `ModelLookup`.
    ModelSource findModel(const Path& run, const Monitor& monitor, const PixelMapping& mapping = {},
                          MergedClassNaming naming = MergedClassNaming::KeepsItsName);
    Path findPublished(const PublishedWeights& weights, const Monitor& monitor,
                       std::string_view otherwise);

    /// Calls `receive` for each image or frame, in order.
    ///
    /// With no device given, it takes a card that no training uses, if there is one. The CPU takes
    /// over if a training starts there, or if the card fails or has too little memory. A device
    /// that is given is kept, and its failure is thrown.
    void predict(const PredictJob& job, const Monitor& monitor, const Receiver& receive);
    /// The same, but it also takes a card that trainings use, if they leave enough of it.
    void segment(const SegmentJob& job, const Monitor& monitor, const Receiver& receive);
    void learn(const LearnJob& job, const Monitor& monitor);

    /// Ends the worker now, unless it is busy.
    void release();
    /// Empty if there is no worker.
    std::optional<std::int64_t> workerPid() const;

private:
    struct Placement;
    struct Worker;

    std::unique_lock<std::timed_mutex> awaitTurn(const Monitor& monitor);
    /// Calls `work` with a sink for the worker's events, once it is this request's turn.
    void request(std::size_t images, const Monitor& monitor, const Receiver& receive,
                 const std::function<void(const EventSink&)>& work);
    template <typename ImageJob>
    void serve(ImageJob job, const EventSink& sink, const Monitor& monitor);
    Placement placementFor(const PredictionResources& resources, bool sharesCard) const;
    void runAt(const Placement& placement, const Job& job, const EventSink& sink,
               const std::function<bool()>& stop);
    void endWhenUnwanted(const std::stop_token& stop);
    void endWorker();

    std::chrono::milliseconds m_idleLimit;
    std::timed_mutex m_turn; ///< Guards all below.
    ModelLookup m_lookup;
    std::unique_ptr<Worker> m_worker;
    std::atomic<std::int64_t> m_pid = 0;
    std::jthread m_watcher; ///< Runs while the worker is idle. Last, so that it ends first.
};

} // namespace headroom

#include "engine/commands/prediction/prediction_session.h"

#include "engine/commands/machine/devices.h"
#include "engine/commands/runs/checkpoints.h"
#include "engine/commands/runs/lineage.h"
#include "engine/commands/runs/weights.h"
#include "engine/core/overloaded.h"
#include "engine/jobs/card_fallback.h"
#include "engine/jobs/supervisor.h"

#include <format>

namespace headroom {
namespace {

/// Returns what is left for the CPU.
std::optional<PredictJob> tryOnAFreeCard(PredictJob job, const std::vector<Card>& cards,
                                         const EventSink& sink, const Monitor& monitor)
{
    const std::optional<std::size_t> index = cardForPrediction(cards, job.resources.memory);
    job.resources.device = index ? cardName(*index) : "cpu";
    if (!index)
        return job;

    job.allowsCpuFallback = true;
    const Card& card = cards[*index];
    const CardClaim claim(CardClaim::Use::Prediction, {card});
    const auto run = [](const PredictJob& own, const EventSink& events,
                        const std::function<bool()>& stop) { runInWorker(own, events, stop); };
    return predictWhileCardServes(job, run, sink, monitor.stopRequested, [&card] {
        return CardClaim::exists(CardClaim::Use::Training, card);
    });
}

} // namespace

bool isReadyMade(const Path& run)
{
    return run == readyMadeModel().name && !fs::exists(run);
}

PredictJob predictJobFor(const Path& run, ScoreCutoff cutoff, const Monitor& monitor,
                         const std::optional<Levels>& levels)
{
    if (!isReadyMade(run)) {
        const Path checkpoint = checkpointOf(run, monitor);
        return {
            .checkpoint = checkpoint, .cutoff = cutoff, .classes = currentClassNames(checkpoint)};
    }
    const Path place = Hub::fromEnvironment().pathOf(readyMadeModel().pretrained->file);
    return {.checkpoint = downloadWeights(readyMadeModel(), monitor,
                                          "save it as " + toUtf8(place) + ", or train a run first"),
            .cutoff = cutoff,
            .readyMade = true,
            .levels = levels};
}

void detectIn(const PredictJob& job, const Monitor& monitor,
              const std::function<void(std::size_t, const DetectionsEvent&)>& receive)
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

    const std::string& device = job.resources.device;
    const std::vector<Card> cards = device.starts_with("cpu") ? std::vector<Card>() : listCards();
    std::optional<PredictJob> rest = job;
    if (device == "auto")
        rest = tryOnAFreeCard(job, cards, relay, monitor);
    else
        rest->resources.device = devicesFor(device, cards).front();
    if (rest)
        runInWorker(*rest, relay, monitor.stopRequested);
    if (done < job.images.size())
        throw Error(Error::Kind::Cancelled, "cancelled");
}

} // namespace headroom

#include "engine/neural/stepping/compute_mode.h"

#include "engine/neural/device/fault.h"
#include "engine/neural/stepping/loss_scale.h"
#include "engine/neural/stepping/synthetic.h"

namespace headroom {
namespace {

/// A pass that is over sooner mostly times the host's launches, which are alike in every mode.
constexpr double launchBoundSeconds = 0.12;

Gradient gradientIn(Replica& replica, Precision precision, const Batch& batch)
{
    const auto images = static_cast<int>(batch.stats.images);
    const Plan plan{.precision = precision, .headBatch = replica.device().isCard() ? images : 1};
    const auto gradientAt = [&](double scale) {
        replica.clearGradients();
        return replica.finish(
            replica.pass(replica.load(batch, 0, images), batch.stats, plan, scale), scale);
    };
    return precision == Precision::Fp16 ? withLossScaleBackingOff(LossScale().value, gradientAt)
                                        : gradientAt(1);
}

/// Empty if the device has no kernel for a reduced precision, or its result is not finite.
std::optional<Gradient> gradientIfItWorks(Replica& replica, Precision precision, const Batch& batch)
try {
    const Gradient gradient = gradientIn(replica, precision, batch);
    return gradient.isFinite() || precision == Precision::Fp32 ? std::optional(gradient)
                                                               : std::nullopt;
} catch (const c10::Error& error) {
    if (precision == Precision::Fp32 || faultOf(error) == Fault::OutOfMemory ||
        faultOf(error) == Fault::DeviceLost)
        throw;
    return std::nullopt;
}

Batch smallBatch()
{
    return syntheticBatch({128, 128}, 2, typicalObjects);
}

std::vector<TimedMode> timeModesOn(const Batch& batch, const std::vector<Precision>& precisions,
                                   const ModelMaker& makeModel, Device& device)
{
    std::vector<TimedMode> timed;
    for (Precision precision : precisions) {
        for (const bool channelsLast : {true, false}) {
            const ComputeMode mode{precision, channelsLast};
            Replica replica(withMemoryFormat(makeModel(), mode), device);
            // This first pass also loads the kernels.
            const std::optional<Gradient> gradient = gradientIfItWorks(replica, precision, batch);
            if (!gradient)
                continue;
            const MicroBatch samples = replica.load(batch, 0, batch.stats.images);
            const Plan plan{.precision = precision,
                            .headBatch = static_cast<int>(batch.stats.images)};
            timed.push_back({mode, device.secondsOf([&] {
                                 replica.pass(samples, batch.stats, plan,
                                              gradient->lossScale.value_or(1));
                             })});
        }
    }
    return timed;
}

/// The share of the time of `usual` that `rival` must stay below. The reduced modes of an H200
/// differed by up to a sixth in an order that was noise, and longer steps favoured the usual one.
double shareToBeat(const ComputeMode& usual, const ComputeMode& rival)
{
    if (rival.precision != Precision::Fp32)
        return 0.8;
    return usual.precision == Precision::Fp32 ? 1 : 0.95; // It takes more memory.
}

std::vector<ComputeMode> bestFirst(std::vector<TimedMode> timed)
{
    std::vector<ComputeMode> ranked;
    while (!timed.empty()) {
        TimedMode best = timed.front();
        for (const TimedMode& other : timed) {
            if (other.seconds < shareToBeat(best.mode, other.mode) * best.seconds)
                best = other;
        }
        ranked.push_back(best.mode);
        std::erase_if(timed, [&best](const TimedMode& other) {
            return other.mode.precision == best.mode.precision;
        });
    }
    return ranked;
}

} // namespace

std::shared_ptr<Model> withMemoryFormat(std::shared_ptr<Model> model, const ComputeMode& mode)
{
    const auto format =
        mode.channelsLast ? torch::MemoryFormat::ChannelsLast : torch::MemoryFormat::Contiguous;
    if (format != model->memoryFormat())
        model->setMemoryFormat(format);
    return model;
}

std::vector<TimedMode> timeModes(const std::vector<Precision>& precisions,
                                 const ModelMaker& makeModel, Device& device)
{
    std::int64_t images = 4;
    const auto timeWhatFits = [&] {
        for (;; images /= 2) {
            try {
                return timeModesOn(syntheticBatch({448, 448}, images, typicalObjects), precisions,
                                   makeModel, device);
            } catch (const std::exception& exception) {
                if (images == 1 || faultOf(exception) != Fault::OutOfMemory)
                    throw;
            }
            device.release();
        }
    };
    std::vector<TimedMode> timed = timeWhatFits();
    const auto isLaunchBound = [](const TimedMode& it) { return it.seconds < launchBoundSeconds; };
    if (images < 4 || timed.empty() || !std::ranges::all_of(timed, isLaunchBound))
        return timed;
    images = 16;
    return timeWhatFits();
}

std::vector<ComputeMode> rankModes(std::optional<Precision> wanted, const ModelMaker& makeModel,
                                   const Hardware& hardware)
{
    Device& lead = *hardware.devices.front();
    std::vector<Precision> precisions =
        wanted ? std::vector<Precision>() : lead.reducedPrecisions();
    precisions.push_back(wanted.value_or(Precision::Fp32));
    // The CPU's exact kernels are channels-last, so there is nothing to time.
    std::vector<ComputeMode> modes = lead.isCard()
                                         ? bestFirst(timeModes(precisions, makeModel, lead))
                                         : std::vector{ComputeMode{precisions.back()}};
    for (const auto& device : std::span(hardware.devices).subspan(lead.isCard() ? 1 : 0)) {
        std::erase_if(modes, [&](const ComputeMode& mode) {
            if (mode.precision == Precision::Fp32)
                return false;
            if (!wanted && std::ranges::count(device->reducedPrecisions(), mode.precision) == 0)
                return true;
            Replica replica(withMemoryFormat(makeModel(), mode), *device);
            return !gradientIfItWorks(replica, mode.precision, smallBatch());
        });
    }
    if (modes.empty())
        throw badInput(std::format("the precision {} fails its self-check on this device",
                                   nameOf(precisions.back())),
                       {}, "set the precision to auto or fp32 (--precision auto)");
    return modes;
}

bool passesSelfCheck(Replica& replica, Precision precision)
{
    const Gradient exact = gradientIn(replica, Precision::Fp32, smallBatch());
    const std::optional<Gradient> reduced = gradientIfItWorks(replica, precision, smallBatch());
    return reduced && std::abs(reduced->loss / exact.loss - 1) < 0.05 &&
           std::abs(reduced->norm / exact.norm - 1) < 0.25;
}

} // namespace headroom

#include "engine/planning/forecast.h"

#include <algorithm>
#include <cmath>

namespace headroom {
namespace {

/// A card's allocator cannot give back a segment of which any part is in use.
constexpr double fragmentationOfPasses = 0.2;
constexpr double fragmentationOfState = 0.05;
constexpr Bytes partlyUsedSegments = 24 * mebibyte;

/// cuDNN picks a workspace by a heuristic that changes with the shape. When the cap refuses that,
/// it takes an engine that needs less, so the allowance only has to leave room for a good one.
constexpr double workspacePerActivation = 0.125;
constexpr Bytes leastWorkspace = 8 * mebibyte;
constexpr Bytes mostWorkspace = 128 * mebibyte;

/// Of a modest PCIe link and the host's arithmetic together. It only has to rank plans.
constexpr double offloadedBytesPerSecond = 2e9;

/// Beyond these, the kernel cache is full and forgets as much as it learns.
constexpr std::int64_t mostFurtherShapes = 30;

/// Of a modest SSD, with its sync, and of a copy into the host's memory. They too only rank plans.
constexpr double writtenBytesPerSecond = 4e8;
constexpr double copiedBytesPerSecond = 3e9;

/// The best candidates of one input, as tensors on the device and as boxes on the host.
constexpr Bytes candidatesOfAnInput = mebibyte;

Bytes share(double factor, Bytes bytes)
{
    return std::llround(factor * static_cast<double>(bytes));
}

Bytes withMargin(Bytes peak)
{
    return peak + share(0.02, peak) + 8 * mebibyte;
}

class Forecaster {
public:
    Forecaster(const Plan& plan, const Profile& profile, const Workload& work,
               const Settings& settings)
        : m_plan(plan), m_profile(profile), m_work(work), m_settings(settings)
    {
    }

    Forecast forecast() const
    {
        Forecast result{.parts = tensorsOnDevice()};
        MemoryParts& parts = result.parts;
        if (m_profile.onCard) {
            parts.runtime = m_profile.context;
            parts.workspace +=
                share(fragmentationOfPasses, parts.activations + parts.loss + parts.workspace) +
                share(fragmentationOfState, parts.weights + parts.gradients + parts.optimiser) +
                partlyUsedSegments + uploads() +
                std::clamp(share(workspacePerActivation, parts.activations), leastWorkspace,
                           mostWorkspace);
            // All state starts on the host, and pinned batches are rounded up to a power of two.
            result.peak.host = program() + loader() + m_profile.weights + state(Offload::Off) +
                               5 * m_profile.largestTensor +
                               4 * m_replicas * m_plan.microBatch * sampleBytes() + snapshot();
        } else {
            parts.runtime = program();
            parts.loader = loader();
            parts.workspace += snapshot();
            result.peak.host = parts.total();
        }
        result.peak.device = parts.total();
        result.need = {withMargin(result.peak.device), withMargin(result.peak.host)};
        result.passSeconds = m_pass.seconds.at(m_pixels) + secondsPerImage() * m_plan.microBatch;
        result.stepSeconds = stepSeconds();
        result.seconds = static_cast<double>(m_work.steps) * result.stepSeconds +
                         static_cast<double>(m_work.validation.count) * validationSeconds() +
                         savingSeconds(result.stepSeconds);
        return result;
    }

private:
    Bytes sampleBytes() const { return 3 * m_work.canvas.pixels(); }

    /// The images that are on their way to a card, beside those of the pass.
    Bytes uploads() const { return 2 * sampleBytes() * m_plan.microBatch; }

    double secondsPerImage() const
    {
        const int groups = (m_plan.microBatch + m_plan.headBatch - 1) / m_plan.headBatch;
        return m_profile.secondsPerImage + m_profile.secondsPerGroup * groups / m_plan.microBatch;
    }

    /// What stays on the device with that much offloaded.
    Bytes state(Offload offload) const
    {
        const Bytes variance =
            m_settings.optimizer == "sgd" ? 0 : m_profile.trainable - m_muon.kernels;
        return (offload == Offload::All ? 0 : m_profile.trainable + variance) +
               (offload == Offload::Off && m_settings.average ? m_profile.trainable : 0);
    }

    Bytes checkpoint() const { return m_profile.weights + state(Offload::Off); }
    Bytes snapshot() const { return m_plan.backgroundSave ? checkpoint() : 0; }

    /// What a save takes on the device for a moment.
    Bytes saving() const
    {
        const bool inPieces = m_plan.backgroundSave && m_profile.onCard;
        return 2 * std::max(m_profile.largestTensor, inPieces ? snapshotPiece : 0);
    }

    Bytes predicting() const
    {
        return m_profile.prediction.peakAt(m_plan.validationBatch * m_work.validation.mostPixels) +
               (m_plan.validationBatch - 1) * candidatesOfAnInput;
    }

    /// A pass that is not full has a shape of its own.
    std::int64_t predictionShapes() const
    {
        const Workload::Validation& validation = m_work.validation;
        if (validation.shapes == 1 && validation.mostAtOnce == validation.passes)
            return validation.passes % m_plan.validationBatch != 0 ? 2 : 1;
        return std::min(validation.shapes * m_plan.validationBatch, validation.passes);
    }

    MemoryParts tensorsOnDevice() const
    {
        const Bytes sharers = m_profile.onCard ? 1 : m_replicas;
        const Bytes crowd = m_plan.headBatch * m_profile.perObject *
                            std::max<std::int64_t>(m_work.maxObjects - Profile::objects, 0);
        const Bytes activations = std::llround(m_pass.activations.at(m_pixels));
        const Bytes loss =
            m_profile.loss.at(m_work.canvas.pixels(), m_plan.microBatch, m_plan.headBatch);
        const Bytes training =
            sharers * (std::max(m_pass.peakAt(m_pixels), activations + loss) + crowd);
        const Bytes transient = std::max({training, predicting(), saving(), m_muon.workspace});

        MemoryParts parts{.weights = sharers * m_profile.weights,
                          .gradients = sharers * m_profile.trainable,
                          .optimiser = state(m_plan.offload),
                          .activations = sharers * activations,
                          .loss = sharers * (loss + crowd)};
        parts.workspace = std::max<Bytes>(transient - parts.activations - parts.loss, 0);
        return parts;
    }

    Bytes program() const
    {
        const std::int64_t shapes =
            m_work.canvases * (m_settings.batch % m_plan.microBatch != 0 ? 2 : 1);
        return m_profile.program + (shapes - 1) * m_profile.perTrainingShape +
               std::clamp<std::int64_t>(predictionShapes() - 1, 0, mostFurtherShapes) *
                   m_profile.perPredictionShape;
    }

    Bytes loader() const
    {
        const Bytes training = (m_plan.loaderDepth + 1) * (sampleBytes() + m_work.target) +
                               m_plan.microBatch * m_work.target +
                               m_plan.loaderThreads * m_work.loading;
        return m_work.labels + m_plan.cache + std::max(training, validationLoader());
    }

    Bytes validationLoader() const
    {
        const Workload::Validation& validation = m_work.validation;
        const int batch = m_plan.validationBatch;
        const int threads = std::min(m_plan.loaderThreads, m_plan.validationDepth);
        const int frames = m_plan.validationDepth + (m_settings.view().isTiled() ? 1 : batch);
        // On the CPU a pass's input is among its tensors. For a card it is pinned, and rounded up.
        const Bytes input = m_profile.onCard ? Bytes{3} * 3 * validation.mostPixels : 0;
        return std::max(threads, 1) * validation.loading + (frames - 1) * validation.largestFrame +
               (batch - 1) * (input + candidatesOfAnInput);
    }

    /// The share of `wanted` that is not cached, if `before` goes into the cache first.
    double missesOf(Bytes wanted, Bytes before = 0) const
    {
        const double held = static_cast<double>(m_plan.cache - before) /
                            static_cast<double>(std::max<Bytes>(wanted, 1));
        return wanted > 0 ? 1 - std::clamp(held, 0.0, 1.0) : 1;
    }

    double overlapped(double compute, double load) const
    {
        return std::max(compute + (m_profile.onCard ? 0 : load / m_plan.threads),
                        load / m_plan.loaderThreads);
    }

    double stepSeconds() const
    {
        const std::int64_t passes = (m_settings.batch + m_plan.microBatch - 1) / m_plan.microBatch;
        const std::int64_t rounds = (passes + m_replicas - 1) / m_replicas;
        const auto pixels = static_cast<double>(m_settings.batch * m_work.canvas.pixels());
        const double work = m_pass.seconds.perPixel * pixels * m_work.meanShareOfCanvas +
                            secondsPerImage() * m_settings.batch;
        const double compute =
            static_cast<double>(rounds) *
                (m_pass.seconds.fixed + work / static_cast<double>(passes)) +
            m_profile.secondsPerWeightByte * static_cast<double>(m_profile.trainable) +
            m_muon.seconds +
            static_cast<double>(state(Offload::Off) - state(m_plan.offload)) /
                offloadedBytesPerSecond;

        const double misses = missesOf(m_work.cacheable);
        const double load =
            m_settings.batch * m_work.decodedPixels * misses * m_profile.secondsPerDecodedPixel +
            pixels * m_profile.secondsPerPlacedPixel;
        return m_plan.loaderDepth <= m_plan.microBatch ? compute + load : overlapped(compute, load);
    }

    double validationSeconds() const
    {
        const Workload::Validation& validation = m_work.validation;
        const LinearCost& pass = m_profile.prediction.seconds;
        const double compute =
            pass.fixed * static_cast<double>(validation.passes) / m_plan.validationBatch +
            pass.perPixel * static_cast<double>(validation.pixels);
        const double load = m_profile.secondsPerDecodedPixel * validation.decodedPixels *
                            missesOf(validation.cacheable, m_work.cacheable);
        return m_plan.validationDepth == 0 ? compute + load : overlapped(compute, load);
    }

    /// For how long the run's saves hold it up. About every other validation is the best so far.
    double savingSeconds(double stepSeconds) const
    {
        const auto steps = static_cast<double>(m_work.steps);
        const double byClock = m_settings.checkpointSeconds > stepSeconds
                                   ? std::floor(steps * stepSeconds / m_settings.checkpointSeconds)
                                   : steps;
        const double onTheWay =
            std::max(1.5 * static_cast<double>(m_work.validation.count - 1), byClock - 1);
        const double rate = m_plan.backgroundSave ? copiedBytesPerSecond : writtenBytesPerSecond;
        constexpr double atBothEnds = 3;
        return static_cast<double>(checkpoint()) *
               (std::max(onTheWay, 0.0) / rate + atBothEnds / writtenBytesPerSecond);
    }

    const Plan& m_plan;
    const Profile& m_profile;
    const Workload& m_work;
    const Settings& m_settings;
    const PassProfile& m_pass = m_plan.recompute ? m_profile.recomputing : m_profile.plain;
    MuonProfile m_muon = m_settings.effectiveOptimizer() == "muon" ? m_profile.muon : MuonProfile();
    std::int64_t m_pixels = m_plan.microBatch * m_work.canvas.pixels();
    std::int64_t m_replicas = std::ssize(m_profile.config.devices);
};

} // namespace

std::vector<std::pair<std::string, Bytes>> MemoryParts::named() const
{
    return {{"runtime", runtime},         {"weights", weights},
            {"gradients", gradients},     {"optimiser", optimiser},
            {"activations", activations}, {"loss", loss},
            {"workspace", workspace},     {"loader", loader}};
}

Bytes MemoryParts::total() const
{
    return runtime + weights + gradients + optimiser + activations + loss + workspace + loader;
}

Forecast forecastOf(const Plan& plan, const Profile& profile, const Workload& work,
                    const Settings& settings)
{
    return Forecaster(plan, profile, work, settings).forecast();
}

} // namespace headroom

#include "engine/neural/stepping/probe.h"

#include "engine/neural/models/registry.h"
#include "engine/neural/stepping/compute_mode.h"
#include "engine/neural/stepping/memory_trace.h"
#include "engine/neural/stepping/muon.h"
#include "engine/neural/stepping/optimizer.h"
#include "engine/neural/stepping/synthetic.h"

namespace headroom {
namespace {

/// With one image, LibTorch would give small inputs other kernels than large ones.
constexpr int imagesPerPass = 2;
/// Of the fixed seconds of such a pass, the most that one of its images can be to blame for.
constexpr double mostPerImage = 0.45;

struct Observation {
    int side = 0;
    double pixels = 0;
    MemoryTrace memory;
    double seconds = 0;
};

PassProfile fitted(const Observation& small, const Observation& large)
{
    const auto line = [&](auto a, auto b) {
        return LinearCost::through(small.pixels, static_cast<double>(a), large.pixels,
                                   static_cast<double>(b));
    };
    const auto& [first, second] = std::pair(small.memory, large.memory);
    std::vector<LinearCost> moments{
        line(std::ranges::max(first.moments), std::ranges::max(second.moments))};
    if (first.moments.size() == second.moments.size()) {
        for (std::size_t index = 0; index < first.moments.size(); ++index)
            moments.push_back(line(first.moments[index], second.moments[index]));
    }

    // Whatever the noise in two timings, a pass has some fixed cost and some per pixel.
    const double fixed = std::clamp(line(small.seconds, large.seconds).fixed, 0.02 * large.seconds,
                                    0.9 * large.seconds);
    return {upperEnvelope(moments),
            line(first.beforeLoss, second.beforeLoss),
            {fixed, (large.seconds - fixed) / large.pixels}};
}

/// Over the pixels of one square image.
LinearCost lineBySide(int small, Bytes ofSmall, int large, Bytes ofLarge)
{
    return LinearCost::through(static_cast<double>(small) * small, static_cast<double>(ofSmall),
                               static_cast<double>(large) * large, static_cast<double>(ofLarge));
}

class Prober {
public:
    Prober(Profile profile, std::shared_ptr<Model> model, const Hardware& hardware)
        : m_profile(std::move(profile)),
          m_host(*hardware.host),
          m_device(*hardware.devices.front()),
          m_replica(std::move(model), m_device)
    {
    }

    Profile run()
    {
        weigh();
        timeUpdate();
        observeMuon();
        observePrediction(64); // As when a run checks its weights before saving them.

        const int scale = m_device.isCard() ? 2 : 1;
        const int largeSide = aligned({224 * scale, 1}, m_replica.model().sizeMultiple()).width;
        const Observation prediction = observePrediction(256 * scale);
        const Observation plain = observeTraining(128 * scale, false);
        const Observation recomputing = observeTraining(128 * scale, true);
        m_profile.perObject = costOfAnObject(128 * scale, plain);
        m_profile.program = m_host.overhead();

        m_profile.prediction = fitted(prediction, observePrediction(384 * scale));
        m_profile.perPredictionShape = growth();
        const Observation larger = observeTraining(largeSide, false);
        m_profile.plain = fitted(plain, larger);
        m_profile.recomputing = fitted(recomputing, observeTraining(largeSide, true));
        m_profile.perTrainingShape = std::max<Bytes>(growth() - m_profile.perPredictionShape, 0);
        m_profile.context = m_device.isCard() ? m_device.overhead() : 0;

        observeOneImage(plain, larger);
        if (m_device.isCard())
            observeGroups(plain);
        splitFixedSeconds(plain);

        // Recomputing is one more forward pass, which is steadier to reckon than to time.
        const LinearCost& seconds = m_profile.plain.seconds;
        m_profile.recomputing.seconds = {1.3 * seconds.fixed, 1.3 * seconds.perPixel};
        return m_profile;
    }

private:
    Bytes growth() const { return std::max<Bytes>(m_host.overhead() - m_profile.program, 0); }

    void weigh()
    {
        for (const auto& [name, tensor] : m_replica.model().state()) {
            const auto bytes = static_cast<Bytes>(tensor.nbytes());
            m_profile.weights += bytes;
            m_profile.trainable += tensor.requires_grad() ? bytes : 0;
            m_profile.largestTensor = std::max(m_profile.largestTensor, bytes);
        }
    }

    void timeUpdate()
    {
        const Tensor weight = torch::ones({1 << 19}, m_device.torchDevice());
        weight.mutable_grad() = torch::ones_like(weight);
        Optimizer optimizer(Optimizer::Kind::AdamW, {{{{"weight", weight}}}}, m_device);
        optimizer.setOffloaded(false);
        const auto update = [&] {
            optimizer.step(1, 1);
            weight.grad().zero_().lerp_(weight, 0.5);
        };
        m_profile.secondsPerWeightByte =
            m_device.secondsOf(update) / static_cast<double>(weight.nbytes());
    }

    /// The kernels stand in for their gradients.
    void observeMuon()
    {
        const NamedTensors state = m_replica.model().state();
        std::vector<Tensor> matrices;
        for (const std::string& name : kernelsForMuon(state)) {
            matrices.push_back(asWideMatrix(state.at(name)));
            m_profile.muon.kernels += static_cast<Bytes>(matrices.back().nbytes());
        }
        if (matrices.empty())
            return;
        const auto orthogonalise = [&] { orthogonalisersOf(matrices); };
        m_profile.muon.workspace = std::ranges::max(traceMemory(m_device, orthogonalise).moments);
        m_profile.muon.seconds = m_device.secondsOf(orthogonalise);
    }

    Observation observePrediction(int side)
    {
        const auto predict = [&] {
            const torch::NoGradGuard noGrad;
            const Tensor image = m_replica.load(syntheticBatch({side, side}, 1, 0), 0, 1).images;
            // Random weights may find an object everywhere, where trained ones find a long tail.
            m_replica.model().detect(
                image,
                {scoringThreshold, m_profile.config.task == TaskKind::Boxes ? tailScore : 1});
        };
        return {side, static_cast<double>(side) * side, traceMemory(m_device, predict),
                m_device.secondsOf(predict)};
    }

    std::function<void()> pass(int side, std::int64_t objects, Plan plan)
    {
        plan.precision = m_profile.mode().precision;
        return [=, this] {
            const Batch batch = syntheticBatch({side, side}, plan.microBatch, objects);
            m_replica.pass(m_replica.load(batch, 0, plan.microBatch), batch.stats, plan);
        };
    }

    Observation observeTraining(int side, bool recompute)
    {
        const Plan plan{.microBatch = imagesPerPass, .recompute = recompute};
        return {side, static_cast<double>(imagesPerPass) * side * side,
                traceMemory(m_device, pass(side, Profile::objects, plan)),
                recompute ? 0 : m_device.secondsOf(pass(side, typicalObjects, plan))};
    }

    /// Of that many images together.
    Bytes lossOf(int side, int images)
    {
        const Plan plan{.microBatch = images, .headBatch = images};
        return traceMemory(m_device, pass(side, Profile::objects, plan)).loss;
    }

    /// `small` and `large` took their images in turn.
    void observeOneImage(const Observation& small, const Observation& large)
    {
        const Bytes ofSmall = lossOf(small.side, 1);
        const Bytes ofLarge = lossOf(large.side, 1);
        m_profile.loss.ofOneImage = lineBySide(small.side, ofSmall, large.side, ofLarge);
        m_profile.loss.perFurtherImage = lineBySide(small.side, small.memory.loss - ofSmall,
                                                    large.side, large.memory.loss - ofLarge);
    }

    void observeGroups(const Observation& inTurn)
    {
        // From two to four, since the peak of one image may be that of a weight's gradient.
        const auto perImage = [this](int side) { return (lossOf(side, 4) - lossOf(side, 2)) / 2; };
        m_profile.loss.perImageInGroup = lineBySide(192, perImage(192), 320, perImage(320));

        const Plan together{.microBatch = imagesPerPass, .headBatch = imagesPerPass};
        m_profile.secondsPerGroup = std::clamp(
            inTurn.seconds - m_device.secondsOf(pass(inTurn.side, typicalObjects, together)), 0.0,
            mostPerImage * m_profile.plain.seconds.fixed);
    }

    /// Tells what a pass costs from what each image does whatever its size.
    void splitFixedSeconds(const Observation& ofTwo)
    {
        LinearCost& seconds = m_profile.plain.seconds;
        const double ofSecondImage = ofTwo.seconds -
                                     m_device.secondsOf(pass(ofTwo.side, typicalObjects, {})) -
                                     seconds.perPixel * ofTwo.pixels / imagesPerPass;
        const double both =
            std::clamp(ofSecondImage, m_profile.secondsPerGroup, mostPerImage * seconds.fixed);
        m_profile.secondsPerImage = both - m_profile.secondsPerGroup;
        seconds.fixed -= imagesPerPass * both;
    }

    Bytes costOfAnObject(int side, const Observation& known)
    {
        constexpr std::int64_t more = 3 * Profile::objects;
        const MemoryTrace crowded = traceMemory(
            m_device, pass(side, Profile::objects + more, {.microBatch = imagesPerPass}));
        return std::max<Bytes>(crowded.loss - known.memory.loss, 0) / more;
    }

    Profile m_profile;
    Device& m_host;
    Device& m_device;
    Replica m_replica;
};

} // namespace

std::shared_ptr<Model> buildProbeModel(const ProbeConfig& config)
{
    const std::vector<std::string> classes(static_cast<std::size_t>(config.classes));
    Skeleton skeleton;
    skeleton.nameUpTo(static_cast<std::size_t>(config.keypointChannels));
    const auto network = buildNetwork({.name = config.model,
                                       .classes = classes,
                                       .pretrainedBackbone = config.pretrainedBackbone,
                                       .task = config.task,
                                       .variant = config.variant,
                                       .skeletons = std::vector(classes.size(), skeleton)});
    network->backbone().freezeStages(config.freeze);
    return network;
}

Profile probe(const ProbeConfig& config, const ModelMaker& makeModel, const Hardware& hardware)
{
    const Profile settled{config, rankModes(config.precision, makeModel, hardware),
                          hardware.devices.front()->isCard()};
    hardware.release();
    return Prober(settled, withMemoryFormat(makeModel(), settled.mode()), hardware).run();
}

} // namespace headroom

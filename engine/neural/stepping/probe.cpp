#include "engine/neural/stepping/probe.h"

#include "engine/core/stopwatch.h"
#include "engine/neural/device/fault.h"
#include "engine/neural/models/factory.h"
#include "engine/neural/stepping/meter.h"
#include "engine/neural/stepping/optimizer.h"
#include "engine/neural/stepping/synthetic.h"

namespace headroom {
namespace {

/// With one image, LibTorch would give small inputs other kernels than large ones.
constexpr std::int64_t imagesPerPass = 2;
constexpr std::int64_t usualObjects = 8;

struct Observation {
    double pixels = 0;
    Reading reading;
    double seconds = 0;
};

PassProfile fitted(const Observation& small, const Observation& large)
{
    const auto line = [&](auto a, auto b) {
        return Line::through(small.pixels, static_cast<double>(a), large.pixels,
                             static_cast<double>(b));
    };
    const auto& [first, second] = std::pair(small.reading, large.reading);
    std::vector<Line> moments{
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
            line(first.duringLoss - first.beforeLoss, second.duringLoss - second.beforeLoss),
            {fixed, (large.seconds - fixed) / large.pixels}};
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
        observePrediction(64); // As when a run checks its weights before saving them.

        const int scale = m_device.isCard() ? 2 : 1;
        const Observation prediction = observePrediction(256 * scale);
        const Observation plain = observeTraining(128 * scale, false);
        const Observation recomputing = observeTraining(128 * scale, true);
        m_profile.perObject = costOfAnObject(128 * scale, plain);
        m_profile.program = m_host.overhead();

        m_profile.prediction = fitted(prediction, observePrediction(384 * scale));
        m_profile.perPredictionShape = growth();
        m_profile.plain = fitted(plain, observeTraining(224 * scale, false));
        m_profile.recomputing = fitted(recomputing, observeTraining(224 * scale, true));
        m_profile.perTrainingShape = std::max<Bytes>(growth() - m_profile.perPredictionShape, 0);
        m_profile.context = m_device.isCard() ? m_device.overhead() : 0;

        observeOneImage(128 * scale, 224 * scale, plain);

        // Recomputing is one more forward pass, which is steadier to reckon than to time.
        const Line& seconds = m_profile.plain.seconds;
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

    /// The better of two, since other programs can only make it worse.
    double secondsOf(const std::function<void()>& work)
    {
        const auto once = [&] {
            m_device.synchronise();
            const Stopwatch stopwatch;
            work();
            m_device.synchronise();
            return stopwatch.seconds();
        };
        return std::min(once(), once());
    }

    void timeUpdate()
    {
        const Tensor weight = torch::ones({1 << 19}, m_device.place());
        weight.mutable_grad() = torch::ones_like(weight);
        Optimizer optimizer(Optimizer::Kind::AdamW, {{{{"weight", weight}}}}, m_device);
        optimizer.setOffloaded(false);
        const auto update = [&] {
            optimizer.step(1, 1);
            weight.grad().zero_().lerp_(weight, 0.5);
        };
        m_profile.secondsPerWeightByte = secondsOf(update) / static_cast<double>(weight.nbytes());
    }

    Observation observePrediction(int side)
    {
        const auto predict = [&] {
            const torch::NoGradGuard noGrad;
            const Tensor image = m_replica.load(syntheticBatch({side, side}, 1, 0), 0, 1).images;
            m_replica.model().detect(image.to(m_device.place()), scoringThreshold);
        };
        return {static_cast<double>(side) * side, meter(m_device, predict), secondsOf(predict)};
    }

    std::function<void()> pass(int side, std::int64_t objects, bool recompute,
                               std::int64_t images = imagesPerPass)
    {
        return [=, this] {
            const Batch batch = syntheticBatch({side, side}, images, objects);
            m_replica.pass(m_replica.load(batch, 0, images), batch.census,
                           {.precision = m_profile.precision, .recompute = recompute});
        };
    }

    Observation observeTraining(int side, bool recompute)
    {
        return {static_cast<double>(imagesPerPass) * side * side,
                meter(m_device, pass(side, Profile::objects, recompute)),
                recompute ? 0 : secondsOf(pass(side, usualObjects, false))};
    }

    /// What a head that takes its images in turn does not share out among them.
    void observeOneImage(int small, int large, const Observation& ofTwoSmall)
    {
        const auto loss = [this](int side) {
            const Reading reading = meter(m_device, pass(side, Profile::objects, false, 1));
            return static_cast<double>(reading.duringLoss - reading.beforeLoss);
        };
        const double pixels = static_cast<double>(small) * small;
        m_profile.lossOfOneImage =
            Line::through(pixels, loss(small), static_cast<double>(large) * large, loss(large));

        Line& seconds = m_profile.plain.seconds;
        const double ofSecondImage =
            ofTwoSmall.seconds - secondsOf(pass(small, usualObjects, false, 1));
        m_profile.secondsPerImage =
            std::clamp(ofSecondImage - seconds.perPixel * pixels, 0.0, 0.45 * seconds.fixed);
        seconds.fixed -= imagesPerPass * m_profile.secondsPerImage;
    }

    Bytes costOfAnObject(int side, const Observation& known)
    {
        constexpr std::int64_t more = 3 * Profile::objects;
        const Reading crowded = meter(m_device, pass(side, Profile::objects + more, false));
        return std::max<Bytes>(crowded.duringLoss - known.reading.duringLoss, 0) / more;
    }

    Profile m_profile;
    Device& m_host;
    Device& m_device;
    Replica m_replica;
};

std::string settlePrecision(const std::string& wanted, const ModelMaker& makeModel,
                            const Hardware& hardware)
{
    const auto worksEverywhere = [&](const std::string& precision) {
        return std::ranges::all_of(hardware.devices, [&](const auto& device) {
            if (wanted == "auto" && std::ranges::count(device->fastPrecisions(), precision) == 0)
                return false;
            Replica replica(makeModel(), *device);
            return passesSelfCheck(replica, precision);
        });
    };
    if (wanted == "auto") {
        for (const std::string& precision : hardware.devices.front()->fastPrecisions()) {
            if (worksEverywhere(precision))
                return precision;
        }
        return "fp32";
    }
    if (wanted != "fp32" && !worksEverywhere(wanted))
        throw badInput(std::format("{} fails its self-check on this device", wanted), {},
                       "give --precision auto or fp32");
    return wanted;
}

} // namespace

std::shared_ptr<Model> buildSubject(const Subject& subject)
{
    const std::vector<std::string> classes(static_cast<std::size_t>(subject.classes));
    const auto detector = buildDetector({subject.model, classes, {}, subject.pretrainedBackbone});
    detector->backbone().freezeStages(subject.freeze);
    return detector;
}

Profile probe(const Subject& subject, const ModelMaker& makeModel, const Hardware& hardware)
{
    const Profile settled{subject, settlePrecision(subject.precision, makeModel, hardware),
                          hardware.devices.front()->isCard()};
    return Prober(settled, makeModel(), hardware).run();
}

bool passesSelfCheck(Replica& replica, const std::string& precision)
{
    const Batch batch = syntheticBatch({128, 128}, imagesPerPass, usualObjects);
    const auto lossAndNorm = [&](const std::string& name) {
        replica.clearGradients();
        double loss = 0;
        for (const auto& [term, value] :
             replica.pass(replica.load(batch, 0, imagesPerPass), batch.census, {.precision = name},
                          initialLossScale(name)))
            loss += value;
        return std::pair(loss, replica.gradientNorm() / initialLossScale(name));
    };
    const auto [exactLoss, exactNorm] = lossAndNorm("fp32");
    try {
        const auto [loss, norm] = lossAndNorm(precision);
        return std::abs(loss / exactLoss - 1) < 0.05 && std::abs(norm / exactNorm - 1) < 0.25;
    } catch (const c10::Error& error) {
        if (faultOf(error) == Fault::OutOfMemory || faultOf(error) == Fault::DeviceLost)
            throw;
        return false; // The device has no kernel for it.
    }
}

} // namespace headroom

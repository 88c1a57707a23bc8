#include "tests/neural/card_report.h"

#include "engine/catalogue/catalogue.h"
#include "engine/catalogue/segmenting_memory.h"
#include "engine/neural/models/sam/sam.h"
#include "engine/neural/stepping/compute_mode.h"
#include "engine/neural/stepping/device_checks.h"
#include "engine/neural/stepping/learner.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/stepping/synthetic.h"
#include "engine/text/phrases.h"
#include "tests/neural/tensors.h"

#include <torch/version.h>

#include <iomanip>
#include <sstream>

namespace headroom::test {
namespace {

constexpr double forecastGoal = 0.03;
constexpr double speedGoal = 1.5;

class Checker {
public:
    Checker(const Hardware& hardware, const ReportScope& scope,
            const std::function<void(const CheckResult&)>& found)
        : m_hardware(hardware), m_scope(scope), m_found(found)
    {
    }

    std::vector<CheckResult> run()
    {
        const std::string& usual = m_scope.models.front();
        check("cap", {}, [&](CheckResult& it) { it.message = checkCap(m_hardware); });
        check("modes", usual, [&](CheckResult& it) { timeEachMode(it); });
        check("speed", usual, [&](CheckResult& it) { compareSpeed(it); });
        check("recovery", usual, [&](CheckResult& it) {
            it.message = checkRecovery(m_hardware, profileOf(usual), m_scope.side);
        });
        for (const Precision precision : card().reducedPrecisions())
            check("learning in " + nameOf(precision), usual, [&](CheckResult& it) {
                it.message = checkPrecision(m_hardware, subjectOf(usual), precision,
                                            std::min(m_scope.side, 256), m_scope.steps);
            });
        if (m_scope.segments)
            check("click to segment", "sam2.1-hiera-tiny",
                  [&](CheckResult& it) { compareSegmenting(it); });
        for (const std::string& model : m_scope.models) {
            check("agreement with the CPU", model, [&](CheckResult& it) { compareWithCpu(it); });
            for (const Bytes cap : m_scope.caps)
                check("forecast under " + formatBytes(cap), model,
                      [&](CheckResult& it) { compareForecast(it, cap); });
        }
        return m_results;
    }

private:
    Device& card() const { return *m_hardware.devices.front(); }

    void check(const std::string& name, const std::string& subject,
               const std::function<void(CheckResult&)>& work)
    {
        CheckResult& result = m_results.emplace_back(CheckResult{name, subject});
        try {
            m_hardware.release();
            work(result);
        } catch (const std::exception& exception) {
            result.outcome = "failed";
            result.message = Error::from(exception).what();
        }
        m_found(result);
    }

    /// As users train it, but with random weights.
    ProbeConfig subjectOf(const std::string& model) const
    {
        const bool pretrained = catalogueEntry(model).pretrained.has_value();
        const Settings settings{.model = model};
        return {.model = catalogueEntry(model).name,
                .pretrainedBackbone = pretrained,
                .freeze = pretrained ? catalogueEntry(model).recipe.freeze : 0,
                .classes = 3,
                .devices = {DeviceId::cuda(card().torchDevice().index())},
                .task = settings.effectiveTask(),
                .keypointChannels = 17};
    }

    ModelMaker makerOf(const std::string& model) const
    {
        return std::bind_front(buildProbeModel, subjectOf(model));
    }

    const Profile& profileOf(const std::string& model)
    {
        if (!m_profiles.contains(model)) {
            Profile profile = probe(subjectOf(model), makerOf(model), m_hardware);
            // The card was opened before its kernels were loaded, and counts the context of then.
            m_hardware.release();
            profile.context = m_hardware.used();
            m_profiles[model] = profile;
        }
        return m_profiles.at(model);
    }

    void timeEachMode(CheckResult& result)
    {
        std::vector<Precision> precisions = card().reducedPrecisions();
        precisions.emplace_back(Precision::Fp32);
        const auto nameOf = [](const ComputeMode& mode) {
            return headroom::nameOf(mode.precision) +
                   (mode.channelsLast ? "_channels_last" : "_channels_first");
        };
        for (const auto& [mode, seconds] : timeModes(precisions, makerOf(result.subject), card()))
            result.figures["seconds_in_" + nameOf(mode)] = seconds;
        result.message = nameOf(profileOf(result.subject).mode()) + " is chosen";
    }

    void compareSpeed(CheckResult& result)
    {
        const StepMeasurement trial = measureSteps(m_hardware, profileOf(result.subject),
                                                   {m_scope.side, m_scope.batch}, m_scope.steps);
        result.message = describe(trial.plan);
        result.figures["images_per_second"] = trial.imagesPerSecond;
        if (!m_scope.pytorchImagesPerSecond) {
            result.message += "; there is no figure from PyTorch to compare with";
            return;
        }
        const double ratio = trial.imagesPerSecond / *m_scope.pytorchImagesPerSecond;
        result.figures["pytorch_images_per_second"] = *m_scope.pytorchImagesPerSecond;
        result.figures["speed_vs_pytorch"] = ratio;
        result.meetsGoal = ratio >= speedGoal;
    }

    void compareWithCpu(CheckResult& result) const
    {
        const int side = std::min(m_scope.side, 256);
        const auto gradientOn = [&](const Hardware& hardware, int headBatch, bool channelsLast) {
            Learner learner(
                [&] {
                    return withMemoryFormat(makerOf(result.subject)(),
                                            {Precision::Fp32, channelsLast});
                },
                hardware, {.optimizer = "sgd", .average = false});
            const Gradient gradient =
                learner.computeGradient(syntheticBatch({side, side}, 2, typicalObjects),
                                        {.microBatch = 2, .headBatch = headBatch});
            return std::pair(gradient.loss, gradientOf(learner.model()));
        };
        const auto [exactLoss, exact] = gradientOn({m_hardware.host, {m_hardware.host}}, 1, true);
        for (const bool channelsLast : {true, false}) {
            const auto [loss, gradient] = gradientOn(m_hardware, 2, channelsLast);
            const std::string layout = channelsLast ? "channels_last" : "channels_first";
            const double lossError = std::abs(loss / exactLoss - 1);
            const double gradientError = relativeError(gradient, exact);
            result.figures["loss_error_" + layout] = lossError;
            result.figures["gradient_error_" + layout] = gradientError;
            // Rounding can flip a ReLU, a match or a proposal.
            if (const bool agrees = lossError < 1e-3 && gradientError < 2e-2; !agrees)
                result.outcome = "failed";
        }
    }

    /// Within the memory that it asks for beside a training.
    void compareSegmenting(CheckResult& result) const
    {
        const torch::NoGradGuard noGrad;
        sam::Sam model;
        const Tensor image = torch::randint(256, {sam::inputSide, sam::inputSide, 3}, torch::kByte);
        const Prompt click{.inside = {{400, 500}}};
        const auto encode = [&](torch::Device device) {
            sam::Encoding encoding = model.encoder->begin(image.to(device));
            while (!encoding.isDone())
                model.encoder->advance(encoding);
            return model.decoder->prepare(encoding.embedding);
        };
        const Tensor exact = model.decoder->decode(encode(torch::kCPU), click).logits;

        const Bytes before = card().used();
        card().setLimit(before + segmentingMemory);
        card().resetPeak();
        model.to(card().torchDevice());
        std::vector<sam::PreparedImage> kept;
        for (int round = 0; round < 2; ++round)
            result.figures["encoding_seconds"] =
                card().secondsOf([&] { kept.push_back(encode(card().torchDevice())); });
        result.figures["click_seconds"] =
            card().secondsOf([&] { model.decoder->decode(kept.back(), click); });
        result.figures["peak_bytes"] = static_cast<double>(card().peak() - before);
        const double error = result.figures["error"] =
            relativeError(model.decoder->decode(kept.back(), click).logits, exact);
        card().setLimit(card().supply());
        if (const bool agrees = error < 1e-3; !agrees)
            result.outcome = "failed";
    }

    void compareForecast(CheckResult& result, Bytes cap)
    {
        if (cap > card().capacity()) {
            result.outcome = "skipped";
            result.message = "the card is smaller";
            return;
        }
        const StepMeasurement trial = measureSteps(m_hardware, profileOf(result.subject),
                                                   {m_scope.side, m_scope.batch, cap}, 2);
        const double error =
            static_cast<double>(trial.forecast) / static_cast<double>(trial.peak) - 1;
        result.message = describe(trial.plan);
        result.figures = {{"forecast_bytes", trial.forecast},
                          {"peak_bytes", trial.peak},
                          {"error", error},
                          {"recoveries", trial.recoveries}};
        result.meetsGoal = std::abs(error) <= forecastGoal;
        if (trial.recoveries > 0 || trial.peak > cap)
            result.outcome = "failed";
    }

    const Hardware& m_hardware;
    const ReportScope& m_scope;
    const std::function<void(const CheckResult&)>& m_found;
    std::map<std::string, Profile> m_profiles;
    std::vector<CheckResult> m_results;
};

std::string jsonText(std::string text)
{
    std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
    return (std::ostringstream() << std::quoted(text)).str();
}

std::string jsonOf(const CheckResult& result)
{
    std::string json = std::format(
        R"(    {{"check": {}, "subject": {}, "outcome": {}, "message": {})", jsonText(result.check),
        jsonText(result.subject), jsonText(result.outcome), jsonText(result.message));
    for (const auto& [name, figure] : result.figures)
        json += std::format(", {}: {}", jsonText(name),
                            std::isfinite(figure) ? std::format("{}", figure) : "null");
    if (result.meetsGoal)
        json += std::format(R"(, "meets_goal": {})", *result.meetsGoal);
    return json + "}";
}

} // namespace

std::vector<CheckResult> checkCard(const Hardware& hardware, const ReportScope& scope,
                                   const std::function<void(const CheckResult&)>& found)
{
    return Checker(hardware, scope, found).run();
}

bool allPassed(const std::vector<CheckResult>& results)
{
    return std::ranges::count(results, "failed", &CheckResult::outcome) == 0;
}

std::string reportAsJson(const Hardware& hardware, const std::vector<CheckResult>& results)
{
    std::vector<std::string> checks(results.size());
    std::ranges::transform(results, checks.begin(), jsonOf);
    const Device& card = *hardware.devices.front();
    return std::format("{{\n  \"passed\": {},\n  \"device\": {},\n  \"capacity_bytes\": {},\n"
                       "  \"libtorch\": {},\n  \"cuda\": {},\n  \"checks\": [\n{}\n  ]\n}}\n",
                       allPassed(results), jsonText(card.torchDevice().str()), card.capacity(),
                       jsonText(TORCH_VERSION), jsonText(cudaVersion()), join(checks, ",\n"));
}

} // namespace headroom::test

#include "tests/neural/card_report.h"

#include "engine/catalogue/catalogue.h"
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
            const std::function<void(const Finding&)>& found)
        : m_hardware(hardware), m_scope(scope), m_found(found)
    {
    }

    std::vector<Finding> run()
    {
        const std::string& usual = m_scope.models.front();
        check("cap", {}, [&](Finding& it) { it.message = checkCap(m_hardware); });
        check("modes", usual, [&](Finding& it) { timeEachMode(it); });
        check("speed", usual, [&](Finding& it) { compareSpeed(it); });
        check("recovery", usual, [&](Finding& it) {
            it.message = checkRecovery(m_hardware, profileOf(usual), m_scope.side);
        });
        for (const std::string& precision : card().reducedPrecisions())
            check("learning in " + precision, usual, [&](Finding& it) {
                it.message = checkPrecision(m_hardware, subjectOf(usual), precision,
                                            std::min(m_scope.side, 256), m_scope.steps);
            });
        for (const std::string& model : m_scope.models) {
            check("agreement with the CPU", model, [&](Finding& it) { compareWithCpu(it); });
            for (const Bytes cap : m_scope.caps)
                check("forecast under " + formatBytes(cap), model,
                      [&](Finding& it) { compareForecast(it, cap); });
        }
        return m_findings;
    }

private:
    Device& card() const { return *m_hardware.devices.front(); }

    void check(const std::string& name, const std::string& subject,
               const std::function<void(Finding&)>& work)
    {
        Finding& finding = m_findings.emplace_back(Finding{name, subject});
        try {
            m_hardware.release();
            work(finding);
        } catch (const std::exception& exception) {
            finding.outcome = "failed";
            finding.message = Error::from(exception).what();
        }
        m_found(finding);
    }

    /// As users train it, but with random weights.
    Subject subjectOf(const std::string& model) const
    {
        const bool pretrained = catalogueEntry(model).pretrained.has_value();
        return {model, pretrained, pretrained ? Settings().freeze : 0, 3, {card().place().str()}};
    }

    ModelMaker makerOf(const std::string& model) const
    {
        return std::bind_front(buildSubject, subjectOf(model));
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

    void timeEachMode(Finding& finding)
    {
        std::vector<std::string> precisions = card().reducedPrecisions();
        precisions.emplace_back("fp32");
        const auto nameOf = [](const ComputeMode& mode) {
            return mode.precision + (mode.channelsLast ? "_channels_last" : "_channels_first");
        };
        for (const auto& [mode, seconds] : timeModes(precisions, makerOf(finding.subject), card()))
            finding.figures["seconds_in_" + nameOf(mode)] = seconds;
        finding.message = nameOf(profileOf(finding.subject).mode()) + " is chosen";
    }

    void compareSpeed(Finding& finding)
    {
        const StepTrial trial = trySteps(m_hardware, profileOf(finding.subject),
                                         {m_scope.side, m_scope.batch}, m_scope.steps);
        finding.message = describe(trial.plan);
        finding.figures["images_per_second"] = trial.imagesPerSecond;
        if (!m_scope.pytorchImagesPerSecond) {
            finding.message += "; there is no figure from PyTorch to compare with";
            return;
        }
        const double ratio = trial.imagesPerSecond / *m_scope.pytorchImagesPerSecond;
        finding.figures["pytorch_images_per_second"] = *m_scope.pytorchImagesPerSecond;
        finding.figures["speed_vs_pytorch"] = ratio;
        finding.meetsGoal = ratio >= speedGoal;
    }

    void compareWithCpu(Finding& finding) const
    {
        const int side = std::min(m_scope.side, 256);
        const auto gradientOn = [&](const Hardware& hardware, int headBatch, bool channelsLast) {
            Learner learner(
                [&] { return laidOut(makerOf(finding.subject)(), {"fp32", channelsLast}); },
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
            finding.figures["loss_error_" + layout] = lossError;
            finding.figures["gradient_error_" + layout] = gradientError;
            // Rounding can flip a ReLU, a match or a proposal.
            if (const bool agrees = lossError < 1e-3 && gradientError < 2e-2; !agrees)
                finding.outcome = "failed";
        }
    }

    void compareForecast(Finding& finding, Bytes cap)
    {
        if (cap > card().capacity()) {
            finding.outcome = "skipped";
            finding.message = "the card is smaller";
            return;
        }
        const StepTrial trial =
            trySteps(m_hardware, profileOf(finding.subject), {m_scope.side, m_scope.batch, cap}, 2);
        const double error =
            static_cast<double>(trial.forecast) / static_cast<double>(trial.peak) - 1;
        finding.message = describe(trial.plan);
        finding.figures = {{"forecast_bytes", trial.forecast},
                           {"peak_bytes", trial.peak},
                           {"error", error},
                           {"recoveries", trial.recoveries}};
        finding.meetsGoal = std::abs(error) <= forecastGoal;
        if (trial.recoveries > 0 || trial.peak > cap)
            finding.outcome = "failed";
    }

    const Hardware& m_hardware;
    const ReportScope& m_scope;
    const std::function<void(const Finding&)>& m_found;
    std::map<std::string, Profile> m_profiles;
    std::vector<Finding> m_findings;
};

std::string jsonText(std::string text)
{
    std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
    return (std::ostringstream() << std::quoted(text)).str();
}

std::string jsonOf(const Finding& finding)
{
    std::string json =
        std::format(R"(    {{"check": {}, "subject": {}, "outcome": {}, "message": {})",
                    jsonText(finding.check), jsonText(finding.subject), jsonText(finding.outcome),
                    jsonText(finding.message));
    for (const auto& [name, figure] : finding.figures)
        json += std::format(", {}: {}", jsonText(name),
                            std::isfinite(figure) ? std::format("{}", figure) : "null");
    if (finding.meetsGoal)
        json += std::format(R"(, "meets_goal": {})", *finding.meetsGoal);
    return json + "}";
}

} // namespace

std::vector<Finding> checkCard(const Hardware& hardware, const ReportScope& scope,
                               const std::function<void(const Finding&)>& found)
{
    return Checker(hardware, scope, found).run();
}

bool allPassed(const std::vector<Finding>& findings)
{
    return std::ranges::count(findings, "failed", &Finding::outcome) == 0;
}

std::string reportAsJson(const Hardware& hardware, const std::vector<Finding>& findings)
{
    std::vector<std::string> checks(findings.size());
    std::ranges::transform(findings, checks.begin(), jsonOf);
    const Device& card = *hardware.devices.front();
    return std::format("{{\n  \"passed\": {},\n  \"device\": {},\n  \"capacity_bytes\": {},\n"
                       "  \"libtorch\": {},\n  \"cuda\": {},\n  \"checks\": [\n{}\n  ]\n}}\n",
                       allPassed(findings), jsonText(card.place().str()), card.capacity(),
                       jsonText(TORCH_VERSION), jsonText(cudaVersion()), join(checks, ",\n"));
}

} // namespace headroom::test

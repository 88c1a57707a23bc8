#include "app/cli/command.h"
#include "engine/commands/training/planning.h"
#include "engine/options/options_json.h"
#include "engine/text/text.h"

#include <format>

namespace headroom::cli {
namespace {

Json toJson(const FitAssessment& assessment, bool estimate)
{
    const Plan& plan = assessment.plan;
    const Forecast& forecast = assessment.forecast;
    Json json{{"fits", assessment.fits},
              {"estimate", estimate},
              {"model", assessment.profile.config.model},
              {"task", nameOf(assessment.profile.config.task)},
              {"model_reason", assessment.modelReason},
              {"budget_bytes", assessment.budget.device},
              {"peak_bytes", forecast.peak.device},
              {"host_peak_bytes", forecast.peak.host},
              {"minimum_bytes", assessment.minimum},
              {"device", plan.device},
              {"precision", plan.precision},
              {"micro_batch", plan.microBatch},
              {"head_batch", plan.headBatch},
              {"channels_last", plan.channelsLast},
              {"recompute", plan.recompute},
              {"offload", nameOf(plan.offload)},
              {"cache_bytes", plan.cache},
              {"seconds", estimate ? Json() : Json(forecast.seconds)},
              {"message", assessment.message},
              {"suggestions", Json::array()}};
    for (const auto& [name, bytes] : forecast.parts.named())
        json["parts"][name] = bytes;
    for (const auto& [options, peak, cost] : assessment.suggestions)
        json["suggestions"].push_back({{"options", options}, {"peak_bytes", peak}, {"cost", cost}});
    return json;
}

std::string toTable(const FitAssessment& assessment, bool estimate)
{
    const Forecast& forecast = assessment.forecast;
    std::string text =
        assessment.fits && !assessment.modelReason.empty() ? assessment.modelReason + '\n' : "";
    text += std::format("{} plan: {}.\n", assessment.fits ? "The fastest" : "The smallest",
                        describe(assessment.plan));
    const auto addRow = [&text](std::string_view name, const std::string& value) {
        text += std::format("  {:<14}{:>11}\n", name, value);
    };
    for (const auto& [name, bytes] : forecast.parts.named())
        addRow(name, formatBytes(bytes));
    addRow("peak", formatBytes(forecast.peak.device));
    if (assessment.profile.onCard)
        addRow("host memory", formatBytes(forecast.peak.host));
    addRow("minimum budget", formatBytes(assessment.minimum));
    if (!estimate)
        addRow("duration", formatDuration(forecast.seconds));
    return text + assessment.explanation() + '\n';
}

ExitStatus plan(const Arguments& arguments, Console& console)
{
    const std::optional<Bytes> card = arguments.bytes("--for-card");
    const FitAssessment assessment =
        planRun(arguments.path("project"), settingsFrom(arguments), card, console.monitor());
    console.printResult(toJson(assessment, card.has_value()),
                        toTable(assessment, card.has_value()));
    return assessment.fits ? ExitStatus::Done : ExitStatus::DoesNotFit;
}

} // namespace

std::vector<Command> planningCommands()
{
    return {{"plan",
             "Tell whether a run would fit in memory, and how long it would take.",
             {{"project", "The project's folder."}, configParameter(), cardParameter()},
             plan,
             Command::Flags::AllSettings}};
}

} // namespace headroom::cli

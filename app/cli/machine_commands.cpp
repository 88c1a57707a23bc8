#include "app/cli/command.h"
#include "engine/catalogue/model_description_json.h"
#include "engine/commands/machine/cuda_archive.h"
#include "engine/commands/machine/diagnostics.h"
#include "engine/commands/machine/self_test.h"
#include "engine/project/project.h"

#include <format>

namespace headroom::cli {
namespace {

Json toJson(const CatalogueEntry& model, const RecommendationInputs& given,
            const Recommendation& best)
{
    const std::optional<PublishedWeights>& weights = model.pretrained;
    return {{"name", model.name},
            {"parameters", model.footprint.parameters},
            {"pretrained", weights.has_value()},
            {"weights", weights ? Json(weights->file.repository) : Json()},
            {"pretrained_on", weights ? Json(weights->data) : Json()},
            {"licence", weights ? Json(weights->licence) : Json()},
            {"minimum_bytes", model.footprint.leastMemory},
            {"speed", model.footprint.speed},
            {"tasks", model.tasks},
            {"fits", isLikelyToFit(model, given)},
            {"recommended", model.name == best.model},
            {"summary", model.summary}};
}

ExitStatus models(const Arguments& arguments, Console& console)
{
    std::optional<Dataset> dataset;
    if (const std::optional<Path> project = arguments.optionalPath("project"))
        dataset = Project::open(*project).dataset();
    const RecommendationInputs given =
        recommendationInputsOf(dataset ? &*dataset : nullptr, arguments.bytes("--for-card"));
    const Recommendation best = recommendModel(given);

    Json json = Json::array();
    std::string text = "Model                  Parameters   Min. memory  Speed  Weights, licence\n";
    for (const CatalogueEntry& model : listedModels()) {
        json.push_back(toJson(model, given, best));
        const auto& [parameters, leastMemory, speed] = model.footprint;
        text += std::format(
            "{:<23}{:8.1f} M{:>14}{}{:6.2f}  {:<24}{}\n", model.name,
            static_cast<double>(parameters) / 1e6, formatBytes(leastMemory),
            isLikelyToFit(model, given) ? ' ' : '!', speed,
            model.pretrained ? model.pretrained->data + ", " + model.pretrained->licence : "none",
            model.summary);
    }
    text += std::format("\nMemory and speed are for training on a CPU: memory at 640 px, and speed "
                        "relative to the first model. ! marks a model that needs more memory "
                        "than is free.\nBy default, a run chooses its model from a look at the "
                        "images (--model auto).\nRecommended otherwise: {}. {}\n",
                        best.model, best.reason);
    console.printResult(json, text);
    return ExitStatus::Done;
}

ExitStatus doctor(const Arguments& arguments, Console& console)
{
    Diagnosis diagnosis = diagnose();
    if (!arguments.has("--quick"))
        diagnosis.checks = runSelfTest(console.monitor());
    Json devices = Json::array();
    for (const auto& [name, description, total, free] : diagnosis.devices)
        devices.push_back({{"name", name},
                           {"description", description},
                           {"total_bytes", total},
                           {"free_bytes", free}});
    Json checks = Json::array();
    for (const auto& [subject, outcome, detail] : diagnosis.checks)
        checks.push_back({{"name", subject}, {"outcome", nameOf(outcome)}, {"detail", detail}});
    for (const std::string& problem : diagnosis.problems)
        console.say("error: " + problem);
    console.printResult({{"devices", devices},
                         {"versions", diagnosis.versions},
                         {"weights_folder", diagnosis.weightsFolder},
                         {"problems", diagnosis.problems},
                         {"checks", checks}},
                        diagnosis.report());
    return diagnosis.isSound() ? ExitStatus::Done : ExitStatus::Failed;
}

ExitStatus addCuda(const Arguments& arguments, Console& console)
{
    const Path folder = addCudaArchive(arguments.path("archive"), console.monitor());
    console.printResult({{"folder", folder}}, "Unpacked into " + toUtf8(folder) +
                                                  ". Run 'headroom doctor' to test it.\n");
    return ExitStatus::Done;
}

ExitStatus settings(const Arguments& /*arguments*/, Console& console)
{
    Json json = Json::array();
    std::string text;
    std::string group;
    for (const Option& option : optionTable()) {
        const std::string byDefault = option.get(Settings());
        json.push_back({{"key", option.key},
                        {"default", byDefault},
                        {"accepts", option.accepted()},
                        {"unit", option.unit},
                        {"help", option.help}});
        if (std::exchange(group, option.group) != option.group)
            text += std::format(
                "\n## {}\n\n| Key | Default | Takes | Meaning |\n|---|---|---|---|\n", group);
        text += std::format("| `{}` | {} | {} | {} |\n", option.key, byDefault, option.accepted(),
                            option.help);
    }
    console.printResult(json, text);
    return ExitStatus::Done;
}

} // namespace

std::vector<Command> machineCommands()
{
    return {
        {"models",
         "Compare the models that can be trained, and recommend one.",
         {{"project", "The project to recommend a model for.", Parameter::Count::Optional},
          cardParameter()},
         models},
        {"settings", "List the training settings, as Markdown.", {}, settings},
        {"doctor",
         "List devices and versions, and run a self-test of up to a minute.",
         {{"--quick", "Skip the self-test.", Parameter::Count::Switch}},
         doctor},
        {"add-cuda",
         "Let an installed Headroom use NVIDIA GPUs.",
         {{"archive", "This release's CUDA archive."}},
         addCuda},
    };
}

} // namespace headroom::cli

#include "app/cli/command.h"
#include "engine/commands/inspection.h"

#include <format>

namespace headroom::cli {
namespace {

ExitStatus models(const Arguments& /*arguments*/, Console& console)
{
    Json json = Json::array();
    std::string text = "Model          Parameters  Pretrained\n";
    for (const auto& [entry, parameters] : listModels()) {
        const std::optional<HubFile>& weights = entry.pretrainedBackbone;
        json.push_back({{"name", entry.name},
                        {"parameters", parameters},
                        {"pretrained", weights.has_value()},
                        {"weights", weights ? Json(weights->repository) : Json()},
                        {"summary", entry.summary}});
        text += std::format("{:<15}{:8.1f} M  {:<12}{}\n", entry.name,
                            static_cast<double>(parameters) / 1e6, weights ? "ImageNet" : "no",
                            entry.summary);
    }
    console.printResult(json, text);
    return ExitStatus::Done;
}

ExitStatus doctor(const Arguments& /*arguments*/, Console& console)
{
    const Diagnosis diagnosis = diagnose();
    Json devices = Json::array();
    std::string text;
    for (const auto& [name, description, total, free] : diagnosis.devices) {
        devices.push_back({{"name", name},
                           {"description", description},
                           {"total_bytes", total},
                           {"free_bytes", free}});
        text += std::format("{:<10}{}; {} of {} free\n", name, description, formatBytes(free),
                            formatBytes(total));
    }
    for (const auto& [name, version] : diagnosis.versions)
        text += std::format("{:<10}{}\n", name, version);
    text += std::format("{:<10}{}\n", "weights", toUtf8(diagnosis.weightsFolder));
    for (const std::string& problem : diagnosis.problems)
        console.say("error: " + problem);
    console.printResult({{"devices", devices},
                         {"versions", diagnosis.versions},
                         {"weights_folder", diagnosis.weightsFolder},
                         {"problems", diagnosis.problems}},
                        text);
    return diagnosis.problems.empty() ? ExitStatus::Done : ExitStatus::Failed;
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

std::vector<Command> inspectionCommands()
{
    return {
        {"models", "List the models that can be trained.", {}, models},
        {"settings", "List the training settings, as Markdown.", {}, settings},
        {"doctor", "Check the installation, and list devices and versions.", {}, doctor},
    };
}

} // namespace headroom::cli

#include "app/cli/command.h"

#include "engine/dataset/dataset_json.h"
#include "engine/options/config_file.h"
#include "engine/text/text.h"

namespace headroom::cli {

std::vector<Path> Arguments::paths(const std::string& name) const
{
    std::vector<Path> all;
    std::ranges::transform(values.at(name), std::back_inserter(all), pathFromUtf8);
    return all;
}

Split Arguments::split(const std::string& name) const
{
    const std::string& typed = values.at(name).back();
    if (splitNamed(typed) == Split::None)
        throw badInput(std::format("there is no split named '{}'", typed), {},
                       "choose train, val or test");
    return splitNamed(typed);
}

std::optional<int> Arguments::integer(const std::string& name, int least) const
{
    const std::optional<std::string> typed = text(name);
    if (!typed)
        return std::nullopt;
    if (const double number = numberOrNan(*typed);
        number >= least && number <= 1e9 && number == std::floor(number))
        return static_cast<int>(number);
    throw badInput(std::format("{} cannot be '{}'", name, *typed), {},
                   std::format("give a whole number of at least {}", least));
}

std::optional<Bytes> Arguments::bytes(const std::string& name) const
{
    const std::optional<std::string> given = text(name);
    const std::optional<Bytes> size = given ? parseBytes(*given) : std::nullopt;
    if (given && !size)
        throw badInput(std::format("{} cannot be '{}'", name, *given), {},
                       "give a size such as 4GiB");
    return size;
}

std::optional<double> Arguments::threshold() const
{
    const std::optional<std::string> typed = text("--threshold");
    if (!typed)
        return std::nullopt;
    if (const std::optional<double> number = parseNumber(*typed); number >= 0 && number <= 1)
        return number;
    throw badInput(std::format("the threshold cannot be '{}'", *typed), {},
                   "give a number from 0 to 1");
}

std::string imagesAndBoxes(std::size_t images, std::size_t boxes)
{
    return counted(images, "image") + " and " + counted(boxes, "box", "boxes");
}

Json problemsToJson(const std::vector<Problem>& problems)
{
    Json json = Json::array();
    for (const Problem& problem : problems)
        json.push_back(
            {{"kind", nameOf(problem.kind)}, {"file", problem.file}, {"message", problem.message}});
    return json;
}

Json withMetrics(Json object, const Metrics& metrics)
{
    for (const auto& [name, value] : metrics)
        object[name] = value;
    return object;
}

Parameter cardParameter()
{
    return {"--for-card", "Estimate for a GPU in another machine that has this much memory free.",
            Parameter::Count::Optional, "SIZE"};
}

Parameter configParameter()
{
    return {
        "--config",
        "A YAML file with the settings below as keys. Flags on the command line override the file.",
        Parameter::Count::Optional, "FILE"};
}

Settings settingsFrom(const Arguments& arguments)
{
    const std::optional<Path> config = arguments.optionalPath("--config");
    Settings settings = config ? readConfig(*config) : Settings();
    // Flags win, and the file's steps would otherwise beat this flag.
    if (arguments.settings.contains("epochs"))
        settings.steps.reset();
    return withOverrides(settings, arguments.settings);
}

Parameter deviceParameter()
{
    return {"--device",
            "auto, cpu or cuda:N. auto uses a GPU that no training run is using, or the CPU if "
            "there is none. Default: auto.",
            Parameter::Count::Optional, "NAME"};
}

Parameter memoryParameter()
{
    return {"--memory",
            "The most memory that prediction may use on its device. Default: the free memory, "
            "minus a safety margin.",
            Parameter::Count::Optional, "SIZE"};
}

PredictionResources resourcesFrom(const Arguments& arguments)
{
    Settings settings;
    for (const std::string key : {"device", "memory"}) {
        if (const std::optional<std::string> typed = arguments.text("--" + key))
            optionNamed(key).set(settings, *typed);
    }
    return {settings.device ? std::optional(settings.device->front()) : std::nullopt,
            settings.memory};
}

Parameter splitParameter()
{
    return {"--split", "train, val or test. Default: val.", Parameter::Count::Optional, "NAME"};
}

Parameter labelsParameter()
{
    return {"--labels",
            "frozen for the labels that the run started with, or current for its project's. "
            "Default: frozen.",
            Parameter::Count::Optional, "WHICH"};
}

ScoringRequest scoringRequestFrom(const Arguments& arguments)
{
    const std::string labels = arguments.values.contains("--labels")
                                   ? arguments.text("--labels").value_or("frozen")
                                   : "current";
    if (labels != "frozen" && labels != "current")
        throw badInput(std::format("--labels cannot be '{}'", labels), {},
                       "give frozen or current");
    return {arguments.path("run"),
            arguments.has("--split") ? arguments.split("--split") : Split::Val, labels == "current",
            resourcesFrom(arguments)};
}

Json findingsToJson(const std::vector<Mistake>& mistakes, const SplitPredictions& predictions)
{
    const auto name = [&predictions](int label) {
        return label == Mistake::none
                   ? Json()
                   : Json(predictions.classes.at(static_cast<std::size_t>(label)));
    };
    Json json = Json::array();
    for (const auto& [kind, image, shape, labelled, predicted, score] : mistakes)
        json.push_back({{"kind", nameOf(kind)},
                        {"file", predictions.files[image]},
                        {"bbox", shape.box},
                        {"labelled", name(labelled)},
                        {"predicted", name(predicted)},
                        {"score", score}});
    return json;
}

} // namespace headroom::cli

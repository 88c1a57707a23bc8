#include "engine/formats/import.h"

#include "engine/core/text.h"
#include "engine/formats/assembly.h"

#include <algorithm>
#include <format>

namespace headroom {
namespace {

/// In this order they are tried on files that no format recognises.
std::vector<const LabelFormat*> allFormats()
{
    return {&vocFormat(), &cocoFormat(), &yoloFormat()};
}

struct Choice {
    const LabelFormat* format = nullptr;
    LabelFormat::Survey survey;
};

Choice chooseFormat(const Source& source, const std::optional<std::string>& wanted)
{
    if (wanted && std::ranges::count(importFormatNames(), *wanted) == 0)
        throw badInput(std::format("there is no label format named '{}'", *wanted), {},
                       "choose one of " + join(importFormatNames(), ", "));

    std::vector<Choice> choices;
    std::vector<std::string> recognised;
    for (const LabelFormat* format : allFormats()) {
        if (wanted && format->name() != *wanted)
            continue;
        Choice choice{format, format->survey(source)};
        if (choice.survey.recognised)
            recognised.push_back(format->name());
        if (!choice.survey.files.empty())
            choices.push_back(std::move(choice));
    }
    if (recognised.size() > 1)
        throw badInput(
            std::format("this holds labels in several formats ({})", join(recognised, ", ")),
            source.path(), "import a folder with just one, or choose with --format");
    if (choices.empty())
        throw badInput(std::format("found no {}labels here", wanted ? *wanted + ' ' : ""),
                       source.path(),
                       "Headroom looks for Pascal VOC .xml, COCO .json and YOLO .txt files");
    return *std::ranges::max_element(choices, {},
                                     [](const Choice& choice) { return choice.survey.recognised; });
}

Error nothingImported(const Source& source, const std::vector<Problem>& problems)
{
    const auto aboutAFile = std::ranges::find_if(
        problems, [&source](const Problem& problem) { return problem.file != source.root(); });
    if (aboutAFile == problems.end())
        return badInput("the labels here name no image", source.path());
    return badInput(aboutAFile->message, aboutAFile->file);
}

} // namespace

std::vector<std::string> importFormatNames()
{
    std::vector<std::string> names;
    for (const LabelFormat* format : allFormats())
        names.push_back(format->name());
    return names;
}

Imported readDataset(const ImportRequest& request, const Monitor& monitor)
{
    monitor.advance({"Looking for labels"});
    const Source source(request.source);
    const Choice choice = chooseFormat(source, request.format);

    StatedLabels labels;
    forEachReporting(choice.survey.files, "Reading labels", monitor, labels.problems,
                     choice.format->readerFor(source, labels));
    if (labels.images.empty())
        throw nothingImported(source, labels.problems);

    Dataset dataset =
        assembleDataset(labels, source, ImageFinder(source, request.imagesFolder), monitor);
    if (std::ranges::none_of(dataset.images, &Image::labelled))
        throw nothingImported(source, labels.problems);
    return {choice.format->name(), std::move(dataset), std::move(labels.problems)};
}

} // namespace headroom

#include "app/cli/command.h"
#include "engine/commands/dataset/import.h"
#include "engine/text/text.h"

#include <ranges>

namespace headroom::cli {
namespace {

constexpr std::size_t mostLines = 20;

/// Whether a flag with two choices has its second.
bool choosesOther(const Arguments& arguments, const char* flag, const char* other)
{
    const std::string typed = arguments.text(flag).value_or("keep");
    if (typed != "keep" && typed != other)
        throw badInput(std::format("{} cannot be '{}'", flag, typed), {},
                       std::format("give keep or {}", other));
    return typed == other;
}

ImportRequest requestFrom(const Arguments& arguments)
{
    const auto hint = [&arguments](const char* name) { return arguments.text(name).value_or(""); };
    return {.source = arguments.path("path"),
            .imagesFolder = arguments.optionalPath("--images"),
            .format = arguments.has("--masks") ? arguments.text("--format").value_or("masks")
                                               : arguments.text("--format"),
            .hints = {hint("--encoding"), hint("--boxes"), hint("--frame"), hint("--coordinates"),
                      hint("--rows"), false, arguments.optionalPath("--masks"), hint("--ignore")},
            .labelSet = arguments.integer("--labels", 1),
            .every = arguments.integer("--every", 1),
            .split = arguments.has("--split") ? arguments.split("--split") : Split::None,
            .unlabelledAreEmpty = choosesOther(arguments, "--unlabelled", "empty"),
            .existing = choosesOther(arguments, "--existing", "replace") ? ExistingLabels::Replace
                                                                         : ExistingLabels::Keep,
            .bands = arguments.has("--bands") ? std::optional(parseBands(hint("--bands")))
                                              : std::nullopt,
            .isDryRun = arguments.has("--dry-run")};
}

/// They are sorted by kind. Of a long list it shows some of each, so that none hides another.
void warnOf(const std::vector<Problem>& problems, Console& console)
{
    const std::ptrdiff_t mostOfAKind = problems.size() > mostLines ? 5 : mostLines;
    for (auto first = problems.begin(); first != problems.end();) {
        const auto last = std::ranges::upper_bound(problems, first->kind, {}, &Problem::kind);
        for (const Problem& problem :
             std::ranges::subrange(first, last) | std::views::take(mostOfAKind))
            console.say(std::format("warning: {}: {}", toUtf8(problem.file), problem.message));
        if (last - first > mostOfAKind)
            console.say(std::format("... and {} more of this kind, which --json lists.",
                                    last - first - mostOfAKind));
        first = last;
    }
}

std::string summaryOf(const ImportReport& report, const ImportRequest& request)
{
    std::string text;
    for (const LabelChange& change : report.changes | std::views::take(std::size_t{mostLines}))
        text += std::format("{}: {} added, {} removed, {} changed\n", toUtf8(change.image),
                            change.added, change.removed, change.changed);
    if (report.changes.size() > mostLines)
        text += std::format("... and {} more, which --json lists.\n",
                            report.changes.size() - mostLines);
    const char* verb = request.isDryRun ? "Would add" : "Added";
    if (report.format == "images")
        text += std::format("{} {}, {}.\n", verb, counted(report.images, "image"),
                            request.unlabelledAreEmpty ? "checked and empty" : "not labelled yet");
    else
        text += std::format(
            "{}{} {} from {} labels.\n", verb,
            report.changes.empty() ? "" : (request.isDryRun ? " or change" : " or changed"),
            imagesAndBoxes(report.images, report.boxes), report.format);
    if (!report.changes.empty() && !report.labelsBefore.empty())
        text += std::format("To go back, close Headroom and put {} in place of project.sqlite.\n",
                            toUtf8(report.labelsBefore));
    return text;
}

ExitStatus importLabels(const Arguments& arguments, Console& console)
{
    ImportRequest request = requestFrom(arguments);
    request.offerLabelSets = [&console](const std::vector<std::string>& sets) {
        console.addToError("label_sets", sets);
    };
    const ImportReport report =
        importDataset(request, arguments.path("--project"), console.monitor());

    warnOf(report.problems, console);
    Json changes = Json::array();
    for (const LabelChange& change : report.changes)
        changes.push_back({{"file", change.image},
                           {"added", change.added},
                           {"removed", change.removed},
                           {"changed", change.changed}});
    console.printResult({{"format", report.format},
                         {"images", report.images},
                         {"boxes", report.boxes},
                         {"problems", problemsToJson(report.problems)},
                         {"changes", changes}},
                        summaryOf(report, request));
    return ExitStatus::Done;
}

} // namespace

Command importCommand()
{
    using enum Parameter::Count;
    return {
        "import",
        "Add a dataset to a project, creating the project if need be.",
        {{"path", "A folder, a zip, a label file or a video."},
         {"--project", "The project's folder.", One, "DIR"},
         {"--images", "A folder, zip or video with the images, if they are not near the labels.",
          Optional, "DIR"},
         {"--format", "One of " + join(importFormatNames(), ", ") + ". Detected unless given.",
          Optional, "NAME"},
         {"--masks", "The folder of the label maps, if its name does not tell that it holds them.",
          Optional, "DIR"},
         {"--ignore",
          "The value of the pixels that label maps leave open, such as 255, or their colour, such "
          "as 224,224,192.",
          Optional, "VALUE"},
         {"--labels", "The number of the label set to import, if the dataset has several.",
          Optional, "N"},
         {"--split", "Put all images into train, val or test.", Optional, "NAME"},
         {"--encoding",
          "The text encoding of label files that are not UTF-8, such as Windows-1252 or GB2312.",
          Optional, "NAME"},
         {"--frame",
          "Whether photos with an EXIF rotation were labelled with the rotation applied (upright) "
          "or without it (stored). Detected unless given.",
          Optional, "NAME"},
         {"--boxes",
          "What the four numbers of a box in a CSV or COCO file are: xyxy, xywh or cxcywh.",
          Optional, "NAME"},
         {"--coordinates",
          "What the labels are measured in: the images' own pixels (pixels), those of the size "
          "that the labels declare (declared), or shares of the sides (normalised).",
          Optional, "NAME"},
         {"--rows", "What the rows of YOLO files hold: " + join(yoloRowKinds, ", ") + ".", Optional,
          "NAME"},
         {"--bands", "The bands of TIFF images that become red, green and blue, such as 4,3,2.",
          Optional, "LIST"},
         {"--unlabelled",
          "Whether images with no label file are not labelled yet (keep) or background (empty).",
          Optional, "NAME"},
         {"--existing",
          "Whether to keep or replace the labels that the project has for an image. Default: keep.",
          Optional, "NAME"},
         {"--dry-run", "Only report what the import would add and change.", Switch},
         {"--every", "Take every Nth frame of a video. Default: two frames per second.", Optional,
          "N"}},
        importLabels};
}

} // namespace headroom::cli

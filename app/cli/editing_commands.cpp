#include "app/cli/command.h"
#include "engine/commands/dataset/image_files.h"
#include "engine/commands/prediction/suggest.h"
#include "engine/commands/project/backup.h"
#include "engine/commands/project/editing.h"
#include "engine/project/project.h"
#include "engine/text/phrases.h"

#include <regex>

namespace headroom::cli {
namespace {

using Maker = std::function<Edit(const Dataset&, FreeIds)>;

ExitStatus perform(const Arguments& arguments, Console& console, const Maker& make)
{
    identifyImages(arguments.path("project"), {.progress = console.monitor().progress});
    const Edit edit = editProject(arguments.path("project"), make);
    // Adding images regroups those that are like them, which changes nothing that a user sees.
    const auto images =
        static_cast<std::size_t>(std::ranges::count_if(edit.images, [](const ImageChange& one) {
            return !one.before || !one.after || one.before->group == one.after->group;
        }));
    // Nor does the note that a class keeps of another which was merged into it.
    const auto classes = static_cast<std::size_t>(
        std::ranges::count_if(edit.classes, [](const Change<ObjectClass>& one) {
            return !one.before || !one.after || one.before->absorbed == one.after->absorbed;
        }));
    console.printResult({{"images", images}, {"classes", classes}},
                        std::format("Changed {} and {}.\n", counted(images, "image"),
                                    counted(classes, "class", "classes")));
    return ExitStatus::Done;
}

ExitStatus add(const Arguments& arguments, Console& console)
{
    const Path project = arguments.path("project");
    const bool exists = Project::existsAt(project);
    const FoundImages gathered =
        findImages(arguments.paths("images"),
                   exists ? Project::open(project).mapping() : PixelMapping(), console.monitor());
    if (!exists)
        createProject(project);
    return perform(arguments, console, [&](const Dataset& dataset, FreeIds free) {
        return addImages(dataset, free.forImage, gathered.images, gathered.levels);
    });
}

ExitStatus remove(const Arguments& arguments, Console& console)
{
    return perform(arguments, console, [&](const Dataset& dataset, FreeIds) {
        return removeImages(dataset, imagesAt(dataset, arguments.paths("images")));
    });
}

ExitStatus setSplit(const Arguments& arguments, Console& console)
{
    const Split split = arguments.split("split");
    return perform(arguments, console, [&](const Dataset& dataset, FreeIds) {
        return assignSplit(dataset, imagesAt(dataset, arguments.paths("images")), split);
    });
}

Edit classEdit(const Arguments& arguments, const Dataset& dataset, FreeIds free)
{
    const auto named = [&](const std::string& name) {
        if (const std::optional<ClassId> id = dataset.classNamed(name))
            return *id;
        throw badInput(std::format("there is no class named '{}'", name), {},
                       "'headroom info' lists the project's classes");
    };
    const std::string action = *arguments.text("action");
    const std::string name = *arguments.text("name");
    const std::optional<std::string> value = arguments.text("value");
    if (action == "add" && !value)
        return addClass(dataset, free.forClass, name);
    if (action == "delete" && !value)
        return deleteClass(dataset, named(name));
    if (action == "rename" && value)
        return renameClass(dataset, named(name), *value);
    if (action == "merge" && value)
        return mergeClasses(dataset, named(name), named(*value));
    if (action == "mirror" && value)
        return setMirrorPairs(dataset, named(name), *value);
    if (action == "colour" && value && std::regex_match(*value, std::regex("#?[0-9A-Fa-f]{6}")))
        return recolourClass(
            dataset, named(name),
            static_cast<std::uint32_t>(std::stoul(value->substr(value->size() - 6), nullptr, 16)));
    throw badInput(std::format("'{}' is not a class action, or its arguments are wrong", action),
                   {},
                   "give add NAME, delete NAME, rename NAME NEW, merge NAME INTO, colour NAME "
                   "RRGGBB or mirror NAME PAIRS");
}

ExitStatus editClass(const Arguments& arguments, Console& console)
{
    return perform(arguments, console, std::bind_front(classEdit, std::cref(arguments)));
}

ExitStatus suggest(const Arguments& arguments, Console& console)
{
    const Dataset dataset = Project::open(arguments.path("project")).dataset();
    SuggestionRequest request =
        suggestionRequest(arguments.path("run"), dataset, dataset.unlabelledIds());
    request.resources = resourcesFrom(arguments);
    PredictionSession session;
    const SuggestionResults found = suggestObjects(session, request, console.monitor());
    if (!found.verdict.empty())
        console.say(found.verdict);
    return perform(arguments, console, [&](const Dataset& now, FreeIds free) {
        return offerSuggestions(now, free.forClass, found);
    });
}

ExitStatus decide(Decision decision, const Arguments& arguments, Console& console)
{
    const double threshold = decision == Decision::Accept ? arguments.threshold().value() : 0;
    return perform(arguments, console, [&](const Dataset& dataset, FreeIds) {
        std::vector<ImageId> ids;
        for (const Image& image : dataset.images) {
            if (std::ranges::any_of(image.suggestions, [&](const Suggestion& suggestion) {
                    return suggestion.score >= threshold;
                }))
                ids.push_back(image.id);
        }
        if (decision == Decision::Reject)
            return rejectSuggestions(dataset, ids);
        Edit edit = acceptSuggestionsUnseen(dataset, ids, threshold);
        if (const auto left = std::ranges::count_if(
                edit.images,
                [&dataset](const ImageChange& one) {
                    return one.appliedTo(dataset.imageWithId(one.id())).isUnfinished();
                });
            left > 0)
            console.say(
                std::format("{} unfinished, because suggestions below the threshold remain. Until "
                            "you accept or reject those suggestions, their regions count neither "
                            "as objects nor as background.",
                            counted(static_cast<std::size_t>(left), "image is", "images are")));
        return edit;
    });
}

ExitStatus backUp(const Arguments& arguments, Console& console)
{
    const std::size_t images =
        backUpProject(arguments.path("project"), arguments.path("--out"), console.monitor());
    console.printResult(
        {{"images", images}},
        std::format("Copied the project, with {} and the runs in its runs folder.\n",
                    counted(images, "image")));
    return ExitStatus::Done;
}

ExitStatus restore(const Arguments& arguments, Console& console)
{
    const std::string made = restoreLabels(arguments.path("project"));
    console.printResult({{"copied_at", made}},
                        std::format("Restored the labels as they were at {}.\n", made));
    return ExitStatus::Done;
}

} // namespace

std::vector<Command> editingCommands()
{
    using enum Parameter::Count;
    const Parameter project{"project", "The project's folder."};
    const Parameter images{"images", "Images, or folders of them.", Many};
    return {
        {"add-images",
         "Add unlabelled images to a project, creating it if need be.",
         {project, images},
         add},
        {"remove-images",
         "Remove images and their labels from a project. The image files are not deleted.",
         {project, images},
         remove},
        {"set-split",
         "Move images to a split, together with their duplicates.",
         {project, {"split", "train, val or test."}, images},
         setSplit},
        {"class",
         "Add, delete, rename, merge or recolour a class, or say which of its keypoints mirror "
         "each other.",
         {project,
          {"action", "add, delete, rename, merge, colour or mirror."},
          {"name", "The class."},
          {"value",
           "The new name, the class to merge into, RRGGBB, or pairs such as left_ear=right_ear "
           "with commas between them (or none, or auto).",
           Optional}},
         editClass},
        {"suggest",
         "Have a model suggest objects for the unlabelled images. Suggestions become "
         "labels only when accepted.",
         {project,
          {"run", "The run's folder; quick, for a model that is learnt on the spot from the labels "
                  "so far; or detr-resnet-50 for everyday objects."},
          deviceParameter(),
          memoryParameter()},
         suggest},
        {"accept",
         "Turn the suggestions that score at or above a threshold into labels.",
         {project, {"--threshold", "The lowest score to accept.", One, "X"}},
         std::bind_front(decide, Decision::Accept)},
        {"reject",
         "Discard all suggestions.",
         {project},
         std::bind_front(decide, Decision::Reject)},
        {"backup",
         "Copy a project with its images and runs, so that it depends on nothing outside it.",
         {project, {"--out", "A new or empty folder.", One, "DIR"}},
         backUp},
        {"restore",
         "Replace a project's damaged database with the latest automatic copy of its labels.",
         {project},
         restore},
    };
}

} // namespace headroom::cli

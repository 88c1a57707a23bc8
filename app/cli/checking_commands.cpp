#include "app/cli/command.h"
#include "engine/commands/dataset/check.h"
#include "engine/commands/dataset/image_files.h"
#include "engine/commands/project/editing.h"
#include "engine/text/text.h"

namespace headroom::cli {

namespace {

ExitStatus check(const Arguments& arguments, Console& console)
{
    Overrides view;
    for (const std::string key : {"size", "tile"}) {
        if (const std::optional<std::string> value = arguments.text("--" + key))
            view[key] = *value;
    }
    const std::vector<Problem> problems =
        checkProject(arguments.path("project"), view, console.monitor());
    std::string text;
    for (const Problem& problem : problems)
        text += std::format("{}\n", badInput(problem.message, problem.file).what());
    console.printResult({{"problems", toJson(problems)}},
                        text + std::format("Found {}.\n", counted(problems.size(), "problem")));
    return ExitStatus::Done;
}

ExitStatus relink(const Arguments& arguments, Console& console)
{
    const auto [found, missing] =
        relinkImages(arguments.path("project"), arguments.path("folder"), console.monitor());
    console.printResult({{"found", found}, {"missing", missing}},
                        std::format("Found {}; {} still missing.\n", counted(found, "image"),
                                    counted(missing, "is", "are")));
    return ExitStatus::Done;
}

ExitStatus keepLabels(const Arguments& arguments, Console& console)
{
    const std::size_t images =
        keepLabelsOfChangedImages(arguments.path("project"), console.monitor());
    console.printResult({{"images", images}},
                        std::format("Kept the labels of {}.\n", counted(images, "changed image")));
    return ExitStatus::Done;
}

ExitStatus resplit(const Arguments& arguments, Console& console)
{
    const ValSplitResult cut = resplitProject(
        arguments.path("project"), arguments.integer("--seed", 0).value_or(0), console.monitor());
    console.printResult({{"val", cut.moved}, {"message", describe(cut)}}, describe(cut) + '\n');
    return ExitStatus::Done;
}

ExitStatus setLevels(const Arguments& arguments, Console& console)
{
    const Levels levels{numberOrNan(*arguments.text("black")),
                        numberOrNan(*arguments.text("white"))};
    if (!std::isfinite(levels.white - levels.black) || levels.white <= levels.black)
        throw badInput("the levels must be two numbers, the lower first", {},
                       "give such as 0 4095");
    editProject(arguments.path("project"), [&levels](const Dataset& dataset, FreeIds) {
        return Edit{.levels = {dataset.levels, levels}};
    });
    console.printResult(
        {{"black", levels.black}, {"white", levels.white}},
        std::format("Images of more than 8 bits now have {}. Earlier runs keep their levels.\n",
                    levels.describe()));
    return ExitStatus::Done;
}

} // namespace

std::vector<Command> checkingCommands()
{
    using enum Parameter::Count;
    const Parameter project{"project", "The project's folder."};
    return {
        {"check",
         "List what imports reported, and what would spoil a training.",
         {project,
          {"--size", "The image size to judge boxes at. Default: the latest run's.", Optional, "N"},
          {"--tile", "Judge them at the images' own resolution, as in tiles.", Optional, "N"}},
         check},
        {"relink",
         "Find missing images in the folder that they have moved to.",
         {{"project", "The project's folder, or a run's."}, {"folder", "Where they are now."}},
         relink},
        {"keep-labels",
         "Accept the pictures that image files hold now, after you have retouched them.",
         {project},
         keepLabels},
        {"resplit",
         "Deal train and val out anew, by class and with near duplicates together.",
         {project, {"--seed", "Default: 0.", Optional, "N"}},
         resplit},
        {"levels",
         "Set how images of more than 8 bits are shown and trained on.",
         {project,
          {"black", "The value that becomes black."},
          {"white", "The value that becomes white."}},
         setLevels}};
}

} // namespace headroom::cli

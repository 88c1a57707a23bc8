#include "app/cli/command.h"
#include "engine/commands/dataset/check.h"
#include "engine/commands/dataset/image_files.h"
#include "engine/commands/project/editing.h"
#include "engine/dataset/dataset_json.h"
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
        text += std::format("{}\n", problem.describe());
    console.printResult({{"problems", problemsToJson(problems)}},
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
        throw badInput("the levels must be two numbers, with the black level below the white level",
                       {}, "for a 12-bit camera, for example, give 0 4095");
    editProject(arguments.path("project"), [&levels](const Dataset& dataset, FreeIds) {
        return Edit{.mapping = {dataset.mapping, PixelMapping{levels, dataset.mapping.bands}}};
    });
    console.printResult(
        {{"black", levels.black}, {"white", levels.white}},
        std::format("Images of more than 8 bits are now shown and trained on with {}. Earlier runs "
                    "keep the levels that they were trained with.\n",
                    levels.describe()));
    return ExitStatus::Done;
}

ExitStatus setBands(const Arguments& arguments, Console& console)
{
    const std::string typed = join(arguments.values.at("bands"), ",");
    const PixelMapping mapping = chooseBands(
        arguments.path("project"),
        typed == "auto" ? std::nullopt : std::optional(parseBands(typed)), console.monitor());
    console.printResult(
        {{"bands", mapping.bands.value_or(firstBands)}, {"levels", mapping.levels}},
        std::format("TIFF images are now shown and trained on with {}{}. Earlier runs keep the "
                    "bands that they were trained with.\n",
                    describe(mapping.bands.value_or(firstBands)),
                    mapping.levels ? ", and with " + mapping.levels->describe() : ""));
    return ExitStatus::Done;
}

} // namespace

std::vector<Command> checkingCommands()
{
    using enum Parameter::Count;
    const Parameter project{"project", "The project's folder."};
    return {{"check",
             "List the problems that imports reported, and those in the dataset that would harm "
             "training.",
             {project,
              {"--size",
               "The training image size at which to check for boxes that are too small. Default: "
               "that of the latest run.",
               Optional, "N"},
              {"--tile",
               "Check box sizes at the images' original resolution, as when training on tiles.",
               Optional, "N"}},
             check},
            {"relink",
             "Find missing images in the folder that they have moved to.",
             {{"project", "The project's folder, or a run's."},
              {"folder", "The folder that holds the images now."}},
             relink},
            {"keep-labels",
             "Keep the labels of images whose files have changed, for example after retouching.",
             {project},
             keepLabels},
            {"resplit",
             "Split the images into train and val again, stratified by class and keeping near "
             "duplicates in the same split.",
             {project, {"--seed", "The random seed of the split. Default: 0.", Optional, "N"}},
             resplit},
            {"levels",
             "Set how images of more than 8 bits are shown and trained on.",
             {project,
              {"black", "The pixel value that becomes black."},
              {"white", "The pixel value that becomes white."}},
             setLevels},
            {"bands",
             "Choose the bands of TIFF images that become red, green and blue.",
             {project,
              {"bands",
               "Three numbers from 1, such as 4,3,2; one number for a grey picture; or auto for "
               "the first three.",
               Many}},
             setBands}};
}

} // namespace headroom::cli

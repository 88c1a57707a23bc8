#include "engine/commands/checking.h"

#include "engine/commands/editing.h"
#include "engine/commands/runs.h"
#include "engine/core/phrases.h"
#include "engine/dataset/health.h"
#include "engine/formats/image_finder.h"
#include "engine/project/project.h"
#include "engine/project/run_folder.h"

#include <set>

namespace headroom {

namespace {

std::string problemOf(const Image& image, const Inspection& inspection,
                      const std::optional<Levels>& levels)
{
    if (!inspection.failure.empty())
        return inspection.failure;
    if (inspection.size != image.size)
        return std::format("this image is {}x{} now, but was added at {}x{}", inspection.size.width,
                           inspection.size.height, image.size.width, image.size.height);
    if (inspection.isCutShort)
        return "this JPEG is cut short; most of it can be decoded, and is used";
    if (inspection.range && !(levels && levels->suits(*inspection.range)))
        return std::format("{} this image, so it is shown and trained on with {}",
                           levels ? "the project's levels do not suit"
                                  : "the project has no levels for",
                           Levels::suiting(*inspection.range).describe());
    return {};
}

/// Those across splits come first, as they make scores look better than they are.
void checkDuplicates(const Dataset& dataset, const Inspector& inspector,
                     std::vector<Problem>& problems)
{
    const Likenesses likenesses = inspector.likenessesOf(filesOf(dataset.images));
    std::map<std::pair<std::size_t, Split>, const Image*> firsts;
    std::unordered_map<std::string, const Image*> originals;
    std::vector<Problem> harmless;
    for (const Image& image : dataset.images) {
        const auto like = likenesses.find(image.file);
        if (like == likenesses.end())
            continue;
        const Image* other =
            originals.emplace(inspector.of(image.file).digest, &image).first->second;
        if (const Image* first =
                firsts.emplace(std::pair(like->second, image.split), &image).first->second;
            other == &image)
            other = first;
        const auto crosses = [&] {
            return other->split != image.split && other->split != Split::None &&
                   image.split != Split::None;
        };
        for (const Split split : {Split::None, Split::Test, Split::Val, Split::Train}) {
            if (const auto first = firsts.find({like->second, split});
                !crosses() && split != image.split && first != firsts.end() &&
                (split != Split::None || other == &image))
                other = first->second;
        }
        if (other == &image)
            continue;
        const char* kind = inspector.of(other->file).digest == inspector.of(image.file).digest
                               ? "an exact"
                               : "a near";
        if (crosses())
            problems.push_back(
                {image.file,
                 std::format(
                     "this {} image is {} duplicate of the {} image {}, which flatters the scores",
                     nameOf(image.split), kind, nameOf(other->split), toUtf8(other->file))});
        else
            harmless.push_back({image.file, std::format("this image is {} duplicate of {}", kind,
                                                        toUtf8(other->file))});
    }
    std::ranges::move(harmless, std::back_inserter(problems));
}

bool isMissing(const Image& image)
{
    std::error_code ignored;
    return !fs::exists(image.file, ignored);
}

/// The new place of each missing image that has exactly one, which no other image has or wants.
std::unordered_map<Path, Path> findMoved(const Dataset& dataset, const ImageFinder& finder,
                                         const Monitor& monitor)
{
    std::unordered_map<Path, int> wishes;
    std::vector<std::pair<const Image*, Path>> candidates;
    std::vector<Path> files;
    for (const Image& image : dataset.images) {
        ++wishes[image.file];
        if (const std::vector<Path> found = finder.find(toUtf8(image.file), {}, Split::None);
            found.size() == 1 && isMissing(image)) {
            ++wishes[files.emplace_back(found.front())];
            candidates.emplace_back(&image, found.front());
        }
    }
    Inspector inspector;
    inspector.inspect(files, monitor);
    std::unordered_map<Path, Path> moves;
    for (const auto& [image, file] : candidates) {
        if (wishes[file] == 1 && inspector.of(file).size == image->size)
            moves.emplace(image->file, file);
    }
    return moves;
}

} // namespace

void checkPixels(const Dataset& dataset, const Inspector& inspector, std::vector<Problem>& problems)
{
    for (const Image& image : dataset.images) {
        if (std::string problem = problemOf(image, inspector.of(image.file), dataset.levels);
            !problem.empty())
            problems.push_back({image.file, std::move(problem)});
    }
}

std::vector<Problem> checkProject(const Path& project, const Overrides& overrides,
                                  const Monitor& monitor)
{
    Project opened = Project::open(project);
    const Dataset dataset = opened.dataset();
    Settings settings = latestSettings(opened.folder(), monitor);
    settings.tile = overrides.contains("size") ? 0 : settings.tile;
    settings = withOverrides(settings, overrides);

    Inspector inspector(opened.folder());
    try {
        inspector.inspect(dataset, monitor);
    } catch (const Error&) {
        inspector.save(opened.folder()); // A window cancels a check at every edit.
        throw;
    }
    inspector.save(opened.folder());

    std::vector<Problem> problems;
    checkPixels(dataset, inspector, problems);
    std::ranges::move(healthOf(dataset, settings.tile > 0 ? 0 : settings.size, monitor),
                      std::back_inserter(problems));
    std::ranges::move(opened.importProblems(), std::back_inserter(problems));
    checkDuplicates(dataset, inspector, problems);

    std::set<std::pair<Path::string_type, std::string>> seen;
    std::erase_if(problems, [&seen](const Problem& problem) {
        return !seen.emplace(problem.file.native(), problem.message).second;
    });
    return problems;
}

ValCut resplitProject(const Path& project, int seed, const Monitor& monitor)
{
    ValCut cut;
    editProject(project, [&](const Dataset& dataset, ClassId) {
        Inspector inspector(project);
        inspector.inspect(dataset, monitor);
        inspector.save(project);

        std::vector<Image> images = dataset.images;
        std::vector<Image*> open;
        for (Image& image : images) {
            if (image.labelled && image.split != Split::Test)
                open.push_back(&image);
        }
        cut = cutValSplit(open, inspector.likenessesOf(filesOf(images)), seed);
        Edit edit;
        for (const Image* image : open)
            edit.change(dataset.imageWithId(image->id), *image);
        return edit;
    });
    return cut;
}

std::string describe(const ValCut& cut)
{
    return std::format(
        "{} set aside as the val split.{}", counted(cut.moved, "image was", "images were"),
        cut.partsLikeImages
            ? " So many images look alike that some near duplicates are in both train and val."
            : "");
}

Relinked relinkProject(const Path& project, const Path& folder, const Monitor& monitor)
{
    const Source source(folder);
    const ImageFinder finder(source, folder);
    Relinked result;
    const Path root = Project::open(project).folder();
    editProject(project, [&](const Dataset& dataset, ClassId) {
        const std::unordered_map<Path, Path> moves = findMoved(dataset, finder, monitor);
        result = {moves.size(),
                  static_cast<std::size_t>(std::ranges::count_if(dataset.images, isMissing)) -
                      moves.size()};
        if (result.found == 0 && result.missing > 0)
            throw badInput(std::format("none of the project's {} is here, by name and size",
                                       counted(result.missing, "missing image")),
                           folder);
        Edit edit;
        for (const Image& image : dataset.images) {
            if (const auto move = moves.find(image.file); move != moves.end())
                edit.images.emplace_back(image, image).after->file = move->second;
        }
        return edit;
    });

    for (const Path& path : RunFolder::runsOf(root)) {
        const RunFolder run = RunFolder::open(path);
        Dataset frozen = run.dataset();
        const std::unordered_map<Path, Path> moves = findMoved(frozen, finder, monitor);
        for (Image& image : frozen.images)
            image.file = moves.contains(image.file) ? moves.at(image.file) : image.file;
        if (!moves.empty())
            run.relink(frozen, root);
    }
    return result;
}

} // namespace headroom

#include "engine/commands/dataset/check.h"

#include "engine/commands/dataset/image_files.h"
#include "engine/commands/project/editing.h"
#include "engine/commands/runs/runs.h"
#include "engine/dataset/health.h"
#include "engine/dataset/near_duplicates.h"
#include "engine/project/project.h"
#include "engine/text/phrases.h"

#include <set>

namespace headroom {

namespace {

std::string problemOf(const Image& image, const ImageInspector& inspector,
                      const std::optional<Levels>& levels)
{
    if (std::string fault = inspector.faultOf(image); !fault.empty())
        return fault;
    const ImageInfo& inspection = inspector.of(image.file);
    if (inspection.isCutShort)
        return "this JPEG is truncated; most of it can be decoded, so it is still used";
    if (inspection.range && !(levels && levels->suits(*inspection.range)))
        return std::format("{} this image, so it is shown and trained on with {}",
                           levels ? "the project's black and white levels do not suit"
                                  : "the project has no black and white levels for",
                           Levels::suiting(*inspection.range).describe());
    return {};
}

/// Those across splits come first, as they make scores look better than they are.
void checkDuplicates(const Dataset& dataset, std::vector<Problem>& problems)
{
    std::vector<const Image*> images = pointersTo(dataset.images);
    std::erase_if(images,
                  [](const Image* image) { return image->group == 0 || !image->fingerprint; });
    const std::vector<std::size_t> leaders = clusterDuplicates(images, DuplicateKind::Copies);
    std::map<std::pair<std::size_t, Split>, const Image*> firsts;
    std::unordered_map<std::string, const Image*> originals;
    std::vector<Problem> harmless;
    for (std::size_t index = 0; index < images.size(); ++index) {
        const Image& image = *images[index];
        const Image* other = originals.emplace(image.fingerprint->digest, &image).first->second;
        if (const Image* first =
                firsts.emplace(std::pair(leaders[index], image.split), &image).first->second;
            other == &image)
            other = first;
        const auto crosses = [&] {
            return other->split != image.split && other->split != Split::None &&
                   image.split != Split::None;
        };
        for (const Split split : {Split::None, Split::Test, Split::Val, Split::Train}) {
            if (const auto first = firsts.find({leaders[index], split});
                !crosses() && split != image.split && first != firsts.end() &&
                (split != Split::None || other == &image))
                other = first->second;
        }
        if (other == &image)
            continue;
        const char* kind =
            other->fingerprint->digest == image.fingerprint->digest ? "an exact" : "a near";
        if (crosses())
            problems.push_back(
                {image.file,
                 std::format(
                     "this {} image is {} duplicate of the {} image {}, so it inflates the scores",
                     nameOf(image.split), kind, nameOf(other->split), toUtf8(other->file))});
        else if (!isNamedAsCopy(image.file)) // Those were made on purpose.
            harmless.push_back({image.file, std::format("this image is {} duplicate of {}", kind,
                                                        toUtf8(other->file))});
    }
    std::ranges::move(harmless, std::back_inserter(problems));
}

} // namespace

void checkPixels(const Dataset& dataset, const ImageInspector& inspector,
                 std::vector<Problem>& problems)
{
    for (const Image& image : dataset.images) {
        if (std::string problem = problemOf(image, inspector, dataset.levels); !problem.empty())
            problems.push_back({image.file, std::move(problem)});
    }
}

std::vector<Problem> checkProject(const Path& project, const Overrides& overrides,
                                  const Monitor& monitor)
{
    identifyImages(project, monitor);
    Project opened = Project::open(project);
    const Dataset dataset = opened.dataset();
    Settings settings = latestSettings(opened.folder(), monitor);
    settings.tile = overrides.contains("size") ? 0 : settings.tile;
    settings = withOverrides(settings, overrides);

    ImageInspector inspector(opened.folder());
    try {
        inspector.inspect(dataset, monitor);
    } catch (const Error&) {
        inspector.save(opened.folder()); // A window cancels a check at every edit.
        throw;
    }
    inspector.save(opened.folder());

    std::vector<Problem> problems;
    checkPixels(dataset, inspector, problems);
    std::ranges::move(healthOf(dataset, settings.view().isTiled() ? 0 : settings.size, monitor),
                      std::back_inserter(problems));
    std::ranges::move(opened.importProblems(), std::back_inserter(problems));
    checkDuplicates(dataset, problems);

    std::set<std::pair<Path::string_type, std::string>> seen;
    std::erase_if(problems, [&seen](const Problem& problem) {
        return !seen.emplace(problem.file.native(), problem.message).second;
    });
    return problems;
}

ValSplitResult resplitProject(const Path& project, int seed, const Monitor& monitor)
{
    identifyImages(project, monitor);
    ValSplitResult cut;
    editProject(project, [&](const Dataset& dataset, FreeIds) {
        std::vector<Image> images = dataset.images;
        std::vector<Image*> open;
        const std::vector<ImageId> groups = groupsOf(pointersTo(images));
        for (auto group = groups.begin(); Image& image : images) {
            image.group = *group++;
            if (image.labelled && image.split != Split::Test)
                open.push_back(&image);
            else if (!image.labelled && image.split != Split::Test)
                image.split = Split::None; // It follows its group when it is labelled.
        }
        cut = cutValSplit(open, seed);
        Edit edit;
        for (const Image& image : images)
            edit.change(dataset.imageWithId(image.id), image);
        return edit;
    });
    return cut;
}

std::string describe(const ValSplitResult& cut)
{
    return std::format(
        "{} set aside as the val split.{}", counted(cut.moved, "image was", "images were"),
        cut.partsLikeImages
            ? " So many images look alike that some near duplicates are in both train and val."
            : "");
}

} // namespace headroom

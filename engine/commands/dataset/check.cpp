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

/// What the user may not expect of how a TIFF's bands are read. Empty if there is nothing.
std::string remarkOnBands(const ImageTraits& traits, const PixelMapping& mapping)
{
    constexpr const char* remedy = "to use others, choose the project's bands (headroom bands)";
    const int bands = traits.bands - (traits.hasAlpha ? 1 : 0);
    if (mapping.choosesFrom(traits.bands))
        return {};
    if (mapping.bands && bands > 1)
        return std::format(
            "this TIFF has only {} bands, so its first ones are used instead of the project's {}",
            traits.bands, describe(*mapping.bands));

    if (bands == 2)
        return std::format("this TIFF has 2 bands, which are used as red and green; {}", remedy);
    return bands > 3 ? std::format("this TIFF has {} bands, of which the first three are used as "
                                   "red, green and blue and the rest are ignored; {}",
                                   bands, remedy)
                     : "";
}

std::vector<std::string> remarksOnPixels(const ImageInfo& inspection, const PixelMapping& mapping)
{
    const ImageTraits& traits = inspection.traits;
    std::vector<std::string> remarks{remarkOnBands(traits, mapping)};
    if (traits.isCutShort)
        remarks.emplace_back(
            "this JPEG is truncated; most of it can be decoded, so it is still used");
    if (traits.pages > 1)
        remarks.push_back(traits.format == ImageFormat::Gif
                              ? "this GIF is animated, and only its first frame is used"
                              : std::format("this TIFF has {} pages, and only page 1 is used; to "
                                            "use the others, save each as a file of its own",
                                            traits.pages));
    if (const std::optional<ValueRange> range = inspection.rangeUnder(mapping);
        range && !(mapping.levels && mapping.levels->suits(*range)))
        remarks.push_back(std::format("{} this image, so it is shown and trained on with {}",
                                      mapping.levels
                                          ? "the project's black and white levels do not suit"
                                          : "the project has no black and white levels for",
                                      Levels::suiting(*range).describe()));
    std::erase(remarks, "");
    return remarks;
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
                {Problem::Kind::Splits, image.file,
                 std::format(
                     "this {} image is {} duplicate of the {} image {}, so it inflates the scores",
                     nameOf(image.split), kind, nameOf(other->split), toUtf8(other->file))});
        else if (!isNamedAsCopy(image.file)) // Those were made on purpose.
            harmless.push_back(
                {Problem::Kind::DuplicateImage, image.file,
                 std::format("this image is {} duplicate of {}", kind, toUtf8(other->file))});
    }
    std::ranges::move(harmless, std::back_inserter(problems));
}

} // namespace

void checkPixels(const Dataset& dataset, const ImageInspector& inspector,
                 std::vector<Problem>& problems)
{
    for (const Image& image : dataset.images) {
        if (std::string fault = inspector.faultOf(image); !fault.empty()) {
            problems.push_back({Problem::Kind::UnusableImage, image.file, std::move(fault)});
            continue;
        }
        for (std::string& remark : remarksOnPixels(inspector.of(image.file), dataset.mapping))
            problems.push_back({Problem::Kind::Pixels, image.file, std::move(remark)});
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
    checkDuplicates(dataset, problems);

    // The first release stored what the pixels showed too, and no kinds.
    std::set<std::pair<Path::string_type, std::string>> seen;
    for (const Problem& problem : problems)
        seen.emplace(problem.file.native(), problem.message);
    std::ranges::copy_if(opened.importProblems(), std::back_inserter(problems),
                         [&seen](const Problem& problem) {
                             return problem.kind != Problem::Kind::Other ||
                                    !seen.contains({problem.file.native(), problem.message});
                         });
    std::ranges::stable_sort(problems, {}, &Problem::kind);
    return problems;
}

PixelMapping chooseBands(const Path& project, const std::optional<Bands>& bands,
                         const Monitor& monitor)
{
    PixelMapping mapping{.bands = bands};
    editProject(project, [&](const Dataset& dataset, FreeIds) {
        ImageInspector inspector(project);
        inspector.inspect(dataset, monitor);
        inspector.save(project);
        requireBands(dataset.images, inspector, bands);
        mapping.levels = bands == dataset.mapping.bands
                             ? dataset.mapping.levels
                             : inspector.levelsFor(dataset.images, bands);
        return Edit{.mapping = {dataset.mapping, mapping}};
    });
    return mapping;
}

void requireBands(const std::vector<Image>& images, const ImageInspector& inspector,
                  const std::optional<Bands>& bands)
{
    int most = 0;
    for (const Image& image : images)
        most = std::max(most, inspector.of(image.file).traits.bands);
    if (bands && !PixelMapping{.bands = bands}.choosesFrom(most))
        throw badInput(std::format("cannot use {}, as {}", describe(*bands),
                                   most == 0
                                       ? "none of the images is a TIFF with bands"
                                       : "no image has more than " +
                                             counted(static_cast<std::size_t>(most), "band")));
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

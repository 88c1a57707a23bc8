#include "engine/commands/dataset/image_files.h"

#include "engine/commands/project/editing.h"
#include "engine/commands/runs/lineage.h"
#include "engine/dataset/health.h"
#include "engine/formats/image_finder.h"
#include "engine/project/project.h"
#include "engine/text/phrases.h"

#include <unordered_set>

namespace headroom {
namespace {

/// Finds lost images in a folder: by name where that gives the same picture, and else by content.
class Relinker {
public:
    Relinker(const Path& folder, ImageInspector& inspector, const Monitor& monitor)
        : m_source(folder), m_finder(m_source, folder), m_inspector(inspector), m_monitor(monitor)
    {
    }

    RelinkResult relink(Dataset& dataset)
    {
        m_inspector.inspect(dataset, m_monitor);
        m_taken.clear();
        std::vector<Image*> lost;
        for (Image& image : dataset.images) {
            m_taken.insert(image.file);
            if (!m_inspector.faultOf(image).empty())
                lost.push_back(&image);
        }
        const std::size_t all = lost.size();
        findByName(lost);
        findByContent(lost);
        return {all - lost.size(), lost.size()};
    }

private:
    bool moveIfSame(Image& image, const Path& file)
    {
        const ImageInfo& found = m_inspector.of(file);
        const bool fits = found.failure.empty() &&
                          differenceFrom(image, found.size, found.print).empty() &&
                          m_taken.insert(file).second;
        if (fits)
            image.file = file;
        return fits;
    }

    void findByName(std::vector<Image*>& lost)
    {
        std::unordered_map<Image*, std::vector<Path>> namesakes;
        std::unordered_map<Path, int> wishes;
        std::vector<Path> files;
        for (Image* image : lost) {
            namesakes[image] = m_finder.find(toUtf8(image->file), {}, Split::None);
            for (const Path& file : namesakes[image])
                ++wishes[files.emplace_back(file)];
        }
        m_inspector.inspect(files, m_monitor);
        std::erase_if(lost, [&](Image* image) {
            const std::vector<Path>& own = namesakes[image];
            // With no fingerprint to go by, the name must leave no doubt.
            return (image->fingerprint || (own.size() == 1 && wishes[own.front()] == 1)) &&
                   std::ranges::any_of(own,
                                       [&](const Path& file) { return moveIfSame(*image, file); });
        });
    }

    void findByContent(std::vector<Image*>& lost)
    {
        if (std::ranges::none_of(lost,
                                 [](const Image* image) { return image->fingerprint.has_value(); }))
            return;
        m_inspector.inspect(m_finder.chosenImages(), m_monitor);
        std::unordered_map<std::string, std::vector<Path>> byDigest;
        for (const Path& file : m_finder.chosenImages())
            byDigest[m_inspector.of(file).print.digest].push_back(file);
        std::erase_if(lost, [&](Image* image) {
            return image->fingerprint &&
                   std::ranges::any_of(byDigest[image->fingerprint->digest],
                                       [&](const Path& file) { return moveIfSame(*image, file); });
        });
    }

    ImportSource m_source;
    ImageFinder m_finder;
    ImageInspector& m_inspector;
    const Monitor& m_monitor;
    std::unordered_set<Path> m_taken;
};

RelinkResult requireSome(RelinkResult result, const Path& folder)
{
    if (result.found == 0 && result.missing > 0)
        throw badInput(std::format("this folder holds none of the {}",
                                   counted(result.missing, "missing picture")),
                       folder, "a file must hold the same picture, not just have the same name");
    return result;
}

RelinkResult relinkRun(const RunFolder& run, Relinker& relinker)
{
    Dataset dataset = labelsOf(run);
    const RelinkResult result = relinker.relink(dataset);
    storeImagePaths(run, dataset);
    return result;
}

} // namespace

void identifyImages(const Path& project, const Monitor& monitor)
{
    Project opened = Project::open(project);
    if (!opened.lacksFingerprints())
        return;
    const Dataset dataset = opened.dataset();
    ImageInspector inspector(opened.folder());
    std::map<ImageId, Fingerprint> fingerprints;
    const auto note = [&fingerprints](const Image& image, const ImageInfo* seen) {
        if (seen && seen->failure.empty() && seen->size == image.size)
            fingerprints[image.id] = seen->print;
    };
    std::vector<const Image*> unknown = pointersTo(dataset.images);
    std::erase_if(unknown, [](const Image* image) { return image->fingerprint.has_value(); });
    // The cache may still know one that has moved since.
    for (const Image* image : unknown)
        note(*image, inspector.remembered(image->file));
    findUnusableImages(unknown, inspector, monitor);
    for (const Image* image : unknown)
        note(*image, &inspector.of(image->file));

    // If another program has just changed the project, the next call makes up for this one.
    if (!fingerprints.empty() && opened.apply(setFingerprints(dataset, fingerprints)))
        inspector.save(opened.folder());
}

std::vector<Problem> findUnusableImages(std::span<const Image* const> images,
                                        ImageInspector& inspector, const Monitor& monitor)
{
    std::vector<Path> files(images.size());
    std::ranges::transform(images, files.begin(), &Image::file);
    inspector.inspect(files, monitor);
    std::vector<Problem> lost;
    for (const Image* image : images) {
        if (std::string fault = inspector.faultOf(*image); !fault.empty())
            lost.push_back({Problem::Kind::UnusableImage, image->file, std::move(fault)});
    }
    return lost;
}

Error unusableImagesError(const std::vector<Problem>& lost)
{
    const std::size_t more = lost.size() - 1;
    return badInput(
        lost.front().message +
            (more == 0 ? ""
                       : std::format(", and {} missing or unusable",
                                     counted(more, "other image is", "other images are"))),
        lost.front().file,
        "put the images back, find them with File > Find moved images (headroom relink), or remove "
        "them from the project. If you have only retouched them, accept the changes with File > "
        "Keep the labels of changed images (headroom keep-labels)");
}

std::vector<Problem> leaveOutLost(std::vector<const Image*>& images, const Monitor& monitor)
{
    ImageInspector inspector;
    std::vector<Problem> lost = findUnusableImages(images, inspector, monitor);
    if (areManyLost(lost.size(), images.size()))
        throw unusableImagesError(lost);
    for (const Problem& problem : lost)
        monitor.notice(
            badInput(problem.message, problem.file, "it is left out of the scores").what());
    std::erase_if(images, [&](const Image* image) { return !inspector.faultOf(*image).empty(); });
    return lost;
}

RelinkResult relinkImages(const Path& projectOrRun, const Path& folder, const Monitor& monitor)
{
    if (RunFolder::isRun(projectOrRun)) {
        ImageInspector inspector;
        Relinker relinker(folder, inspector, monitor);
        return requireSome(relinkRun(RunFolder::open(projectOrRun), relinker), folder);
    }
    const Path project = Project::open(projectOrRun).folder();
    identifyImages(project, monitor);
    ImageInspector inspector(project);
    Relinker relinker(folder, inspector, monitor);
    RelinkResult result;
    editProject(project, [&](const Dataset& dataset, FreeIds) {
        Dataset moved = dataset;
        result = requireSome(relinker.relink(moved), folder);
        Edit edit;
        for (Image& image : moved.images) {
            const Image& before = dataset.imageWithId(image.id);
            edit.change(before, std::move(image));
        }
        return edit;
    });
    inspector.save(project);

    for (const Problem& problem : forEachReporting(
             RunFolder::runsOf(project), "Relinking runs", monitor, Problem::Kind::Other,
             [&relinker](const Path& run) { relinkRun(RunFolder::open(run), relinker); }))
        monitor.notice(
            badInput(problem.message, problem.file, "this run was left as it is").what());
    return result;
}

std::size_t keepLabelsOfChangedImages(const Path& project, const Monitor& monitor)
{
    std::map<ImageId, Fingerprint> fingerprints;
    editProject(project, [&](const Dataset& dataset, FreeIds) {
        ImageInspector inspector(project);
        inspector.inspect(dataset, monitor);
        inspector.save(project);
        for (const Image& image : dataset.images) {
            if (const ImageInfo& now = inspector.of(image.file);
                now.failure.empty() && now.size == image.size && !inspector.faultOf(image).empty())
                fingerprints[image.id] = now.print;
        }
        return setFingerprints(dataset, fingerprints);
    });
    return fingerprints.size();
}

} // namespace headroom

#include "engine/commands/project/backup.h"

#include "engine/commands/dataset/image_files.h"
#include "engine/commands/runs/lineage.h"
#include "engine/project/label_copies.h"
#include "engine/project/project.h"
#include "engine/system/platform.h"
#include "engine/text/text.h"
#include "engine/weights/safetensors.h"

#include <set>

namespace headroom {
namespace {

/// Holds all of a backup until that is whole.
constexpr const char* unfinishedName = "unfinished backup";

/// Copies each image once, and keeps its name unless another has taken that.
class ImageCopier {
public:
    ImageCopier(Path folder, const Monitor& monitor)
        : m_folder(std::move(folder)), m_monitor(monitor)
    {
    }

    bool has(const Path& file) const { return m_copies.contains(file); }

    const Path& copyOf(const Path& file, std::size_t total)
    {
        if (!has(file)) {
            m_monitor.advance(
                {"Copying images", std::ssize(m_copies), static_cast<std::int64_t>(total)});
            Path target = m_folder / file.filename();
            // Some systems ignore letter case, and the backup must open on all.
            for (int number = 2; !m_names.insert(caseFolded(toUtf8(target))).second; ++number)
                target = m_folder / std::to_string(number) / file.filename();
            createFolder(target.parent_path());
            copyFile(file, target);
            m_copies[file] = target;
        }
        return m_copies[file];
    }

private:
    Path m_folder;
    const Monitor& m_monitor;
    std::map<Path, Path> m_copies;
    std::set<std::string> m_names;
};

void copyRun(const Path& run, const Path& target, ImageCopier& copier, const Monitor& monitor)
{
    const RunFolder copy = RunFolder::at(run).copyTo(target / "runs" / run.filename());
    for (const Path& checkpoint : copy.checkpoints()) {
        if (const std::optional<Error> damage = damageOf(checkpoint))
            monitor.notice(badInput(damage->cause(), run / checkpoint.filename(),
                                    "it was copied into the backup unchanged")
                               .what());
    }
    Dataset labels;
    try {
        labels = labelsOf(RunFolder::open(run));
    } catch (const Error& error) {
        monitor.notice(
            badInput(error.cause(), error.file(), "its run was copied into the backup unchanged")
                .what());
        return;
    }
    for (Image& image : labels.images) {
        if (copier.has(image.file) || fs::exists(image.file))
            image.file = copier.copyOf(image.file, 0);
        else
            monitor.notice(
                badInput("this image is missing", image.file,
                         "only an earlier run uses it, and that run is backed up without it")
                    .what());
    }
    copy.relink(labels, target);
}

std::size_t copyProject(Project& project, const Path& target, const Monitor& monitor)
{
    Project copy = project.copyTo(target);
    const Dataset stored = copy.dataset();
    Dataset dataset = stored;
    for (Image& image : dataset.images) {
        if (isInside(image.file, target))
            image.file = project.folder() / image.file.lexically_relative(target);
    }
    ImageInspector inspector(project.folder());
    if (const std::vector<Problem> lost =
            findUnusableImages(pointersTo(dataset.images), inspector, monitor);
        !lost.empty()) {
        const Error error = unusableImagesError(lost);
        throw badInput(error.cause() + ", so no backup was made", error.file(), error.advice());
    }

    ImageCopier copier(target / "images", monitor);
    Edit moves;
    for (Image& image : dataset.images) {
        image.file = copier.copyOf(image.file, dataset.images.size());
        moves.change(stored.imageWithId(image.id), image);
    }
    if (!copy.apply(moves))
        throw failure("another program changed the backup while it was being written", target);
    for (const Path& run : RunFolder::runsOf(project.folder()))
        copyRun(run, target, copier, monitor);
    if (const Path settings = project.folder() / "settings.yaml"; fs::exists(settings))
        copyFile(settings, target / settings.filename());
    return dataset.images.size();
}

/// Moves the backup up into its folder. What makes that a project goes last.
void publish(const Path& unfinished)
{
    const Path store = Project::storeIn(unfinished);
    if (const std::vector<Path> copies = labelCopiesOf(store); !copies.empty())
        fs::remove_all(copies.front().parent_path());
    std::vector<Path> entries(fs::directory_iterator(unfinished), {});
    std::ranges::partition(entries, [&store](const Path& entry) { return entry != store; });
    for (const Path& entry : entries)
        replaceFile(entry, unfinished.parent_path() / entry.filename());
    fs::remove(unfinished);
}

} // namespace

std::size_t backUpProject(const Path& project, const Path& folder, const Monitor& monitor)
{
    identifyImages(project, monitor);
    Project opened = Project::open(project);
    const Path unfinished = fs::weakly_canonical(absolutePath(folder)) / unfinishedName;
    // What a killed backup has left must not stand in the way of the next.
    if (fs::is_directory(unfinished) && std::distance(fs::directory_iterator(folder), {}) == 1)
        fs::remove_all(unfinished);

    std::size_t images = 0;
    fillFolder(folder, [&] {
        createFolder(unfinished);
        images = copyProject(opened, unfinished, monitor);
        publish(unfinished);
    });
    return images;
}

std::optional<std::string> restorableLabels(const Path& project)
{
    const Path store = Project::storeIn(project);
    const std::optional<Path> copy =
        Project::existsAt(project) && isDamaged(store) ? latestLabelCopyOf(store) : std::nullopt;
    return copy ? std::optional(describeLabelCopy(*copy)) : std::nullopt;
}

std::string restoreLabels(const Path& project)
{
    const Path store = Project::storeIn(project);
    if (!Project::existsAt(project))
        throw badInput("there is no Headroom project here", project);
    if (!isDamaged(store))
        throw badInput("this project is not damaged, so nothing was restored", project);
    const std::optional<Path> copy = latestLabelCopyOf(store);
    if (!copy)
        throw badInput("this project has no intact automatic copy of its labels", project,
                       "restore the project from a backup");
    restoreLabelCopy(*copy, store);
    return describeLabelCopy(*copy);
}

} // namespace headroom

#include "engine/commands/dataset/import.h"

#include "engine/commands/dataset/check.h"
#include "engine/commands/dataset/image_files.h"
#include "engine/commands/dataset/known_images.h"
#include "engine/dataset/near_duplicates.h"
#include "engine/formats/recognition.h"
#include "engine/imaging/image_file.h"
#include "engine/project/project.h"
#include "engine/system/files.h"
#include "engine/text/phrases.h"

#include <ranges>

namespace headroom {

namespace {

/// A new folder of the project for what an import unpacks. All of it goes again, except for the
/// images that the project takes.
class Copies {
public:
    Copies(const Path& project, const Path& source)
        : m_project(fs::weakly_canonical(absolutePath(project))), m_source(absolutePath(source))
    {
    }
    Copies(const Copies&) = delete;
    Copies& operator=(const Copies&) = delete;

    ~Copies()
    {
        if (m_folder.empty())
            return;
        std::error_code ignored;
        std::vector<Path> entries{m_folder.parent_path(), m_folder};
        for (fs::recursive_directory_iterator entry(m_folder, ignored); entry != end(entry);
             entry.increment(ignored))
            entries.push_back(entry->path());
        if (m_madeProject)
            entries.insert(entries.begin(), m_project);
        // Children come first, and a folder that still holds something stays.
        for (const Path& entry : entries | std::views::reverse) {
            if (!m_kept.contains(entry))
                fs::remove(entry, ignored);
        }
    }

    Path folder()
    {
        if (m_folder.empty()) {
            m_madeProject = !fs::exists(m_project);
            const std::string name = toUtf8(m_source.stem());
            const Path base = pathFromUtf8(name.starts_with('.') ? "dataset" : name);
            m_folder = unusedFolder(m_project / copiesFolderName, toUtf8(base));
            // A name such as "val" gives its split only without a number.
            m_root = m_folder.filename() == base ? m_folder : m_folder / base;
            createFolder(m_root);
        }
        return m_root;
    }

    bool exist() const { return !m_folder.empty(); }
    void keep(const std::vector<Path>& files) { m_kept.insert(files.begin(), files.end()); }

    /// Speaks of an unpacked file as a part of its archive, unless it is one of `images`.
    Problem restated(Problem problem, const std::unordered_set<Path>& images = {}) const
    {
        if (m_folder.empty())
            return problem;
        const auto replace = [from = toUtf8(m_root), to = toUtf8(m_source)](std::string text) {
            for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos;
                 at += to.size())
                text.replace(at, from.size(), to);
            return text;
        };
        if (!images.contains(problem.file))
            problem.file = pathFromUtf8(replace(toUtf8(problem.file)));
        problem.message = replace(problem.message);
        return problem;
    }

private:
    Path m_project;
    Path m_source;
    Path m_folder;
    Path m_root;
    bool m_madeProject = false;
    std::unordered_set<Path> m_kept;
};

/// YOLO files with no list of names refer to the project's classes by their indices.
void nameNumberedClasses(const Dataset& existing, const Path& source, ImportedDataset& imported)
{
    const std::vector<int> stated = imported.dataset.classIndices();
    const std::vector<int> own = existing.classIndices();
    std::vector<ObjectClass> classes = imported.dataset.classes;
    for (std::size_t place = 0; place < classes.size(); ++place) {
        const auto found = std::ranges::find(own, stated[place]);
        if (classes[place].name != std::to_string(stated[place]) ||
            existing.classNamed(classes[place].name))
            return;
        if (found != own.end())
            classes[place].name =
                existing.classes[static_cast<std::size_t>(found - own.begin())].name;
    }
    if (!imported.hasIndices || classes == imported.dataset.classes)
        return;
    imported.dataset.classes = std::move(classes);
    std::erase_if(imported.problems, [&source](const Problem& one) {
        return one.kind == Problem::Kind::Classes && one.file == source;
    });
    imported.problems.push_back({Problem::Kind::Classes, source,
                                 "the labels have no list of names, so their numbers were taken "
                                 "for the indices of the project's classes"});
}

/// The project's, with the bands that the user has chosen now and levels for its first deep images.
PixelMapping mappingFor(const Dataset& imported, const Dataset& existing,
                        const std::optional<Bands>& bands, ImageInspector& inspector,
                        const Monitor& monitor)
{
    PixelMapping mapping = existing.mapping;
    if (bands && bands != mapping.bands) {
        requireBands(imported.images, inspector, bands);
        inspector.inspect(existing, monitor);
        mapping = {inspector.levelsFor(existing.images, bands), bands};
    }
    if (!mapping.levels)
        mapping.levels = inspector.levelsFor(imported.images, mapping.bands);
    return mapping;
}

std::vector<Problem> problemsOfMerge(const Merge& merge, const Path& source, bool hasIndices)
{
    std::vector<Problem> problems;
    problems.reserve(merge.conflicts.size() + 1);
    for (const Path& image : merge.conflicts)
        problems.push_back({Problem::Kind::ConflictingLabels, image,
                            "the project already has other labels for this image, and keeps them "
                            "instead of the imported ones; to take the imported ones, import again "
                            "and replace the existing labels (--existing replace)",
                            image});
    if (hasIndices && !merge.renumbered.empty())
        problems.push_back({Problem::Kind::Classes, source,
                            "the project has its classes in another order, so these were matched "
                            "by name and renumbered: " +
                                listed(merge.renumbered)});
    return problems;
}

/// The splits that a dataset declares are the user's to change.
void remarkOnLeaks(const Dataset& dataset, const Monitor& monitor)
{
    if (const std::size_t leaks = copiesOfTrain(dataset).size(); leaks > 0)
        monitor.notice(std::format(
            "In the dataset's own splits, {} in val or test with a copy in train, which inflates "
            "the scores. The project's list of problems names them (headroom check), and making a "
            "new val split keeps copies together (headroom resplit).",
            counted(leaks, "image is", "images are")));
}

void announce(const Merge& added, const Monitor& monitor)
{
    if (const auto& [before, after] = added.edit.mapping;
        after && after->levels && after->levels != before->levels)
        monitor.notice(std::format("Images of more than 8 bits are shown and trained on with {}.",
                                   after->levels->describe()));
    if (added.valCut.moved > 0)
        monitor.notice(describe(added.valCut));
    if (!added.hasTrainImages && added.boxes > 0)
        monitor.notice("The project has no train images yet: all of the imported images are "
                       "assigned to val or test.");
}

/// Reads the source, and readies it for the project that holds `existing`.
ImportedDataset readFor(const Dataset& existing, const ImportRequest& request,
                        ImportWorkspace& workspace, const Copies& copies, const Monitor& monitor)
{
    ImportedDataset imported = readDataset(request, workspace, monitor);
    ImageInspector& inspector = workspace.inspector;
    Dataset& dataset = imported.dataset;
    for (Image& image : dataset.images)
        image.fingerprint = inspector.of(image.file).print;
    recogniseKnownImages(imported, existing, request.existing == ExistingLabels::Replace, inspector,
                         monitor);
    if (request.existing == ExistingLabels::Replace)
        nameNumberedClasses(existing, absolutePath(request.source), imported);
    dataset.mapping = mappingFor(dataset, existing, request.bands, inspector, monitor);
    checkPixels(dataset, inspector, imported.problems);
    remarkOnLeaks(dataset, monitor);
    if (copies.exist()) {
        const std::vector<Path> files = filesOf(dataset.images);
        const std::unordered_set<Path> images(files.begin(), files.end());
        for (Problem& problem : imported.problems)
            problem = copies.restated(std::move(problem), images);
    }
    return imported;
}

ImportReport importInto(const Path& project, const ImportRequest& request, Copies& copies,
                        const Monitor& monitor)
{
    // A project that cannot be opened should say so before the long read rather than after it.
    const bool exists = Project::existsAt(project);
    if (exists)
        identifyImages(project, monitor);
    const Dataset existing = exists ? Project::open(project).dataset() : Dataset();
    ImportWorkspace workspace{ImageInspector(project), [&copies] { return copies.folder(); },
                              request.existing == ExistingLabels::Replace ? filesOf(existing.images)
                                                                          : std::vector<Path>()};
    ImportedDataset imported = readFor(existing, request, workspace, copies, monitor);

    MergeOptions options{
        request.existing, {}, std::move(imported.assumedEmpty), request.split != Split::None};
    if (!request.hints.frame.empty())
        options.misreadings = std::move(imported.otherFrames);
    ImportReport report{.format = imported.format,
                        .problems = std::move(imported.problems),
                        .inDoubtfulFrame = imported.inUnclearFrame};
    const auto problemsOf = [&](const Merge& merge) {
        append(report.problems,
               problemsOfMerge(merge, absolutePath(request.source), imported.hasIndices));
        std::ranges::stable_sort(report.problems, {}, &Problem::kind);
        // A check looks at the pixels anew.
        std::vector<Problem> lasting = report.problems;
        std::erase_if(lasting,
                      [](const Problem& problem) { return problem.kind == Problem::Kind::Pixels; });
        return lasting;
    };

    Merge merge;
    if (request.isDryRun) {
        merge = mergeInto(existing, exists ? Project::open(project).freeIds() : FreeIds(),
                          std::move(imported.dataset), std::move(options));
        problemsOf(merge);
    } else {
        const bool replaces = exists && request.existing == ExistingLabels::Replace;
        if (replaces &&
            !mergeInto(existing, Project::open(project).freeIds(), imported.dataset, options)
                 .changes.empty())
            report.labelsBefore = Project::open(project).saveLabelsAs("before-replace.sqlite");
        merge = Project::addTo(project, std::move(imported.dataset), std::move(options), problemsOf,
                               monitor);
        copies.keep(copies.exist() ? merge.images : std::vector<Path>());
        announce(merge, monitor);
        if (replaces)
            report.edit = merge.wholeEdit();
    }
    if (Project::existsAt(project))
        workspace.inspector.save(project);
    report.images = merge.images.size();
    report.boxes = merge.boxes;
    report.changes = std::move(merge.changes);
    return report;
}

} // namespace

ImportReport importDataset(const ImportRequest& request, const Path& project,
                           const Monitor& monitor)
{
    Copies copies(project, request.source);
    try {
        return importInto(project, request, copies, monitor);
    } catch (const Error& error) {
        const Problem problem = copies.restated({.file = error.file(), .message = error.cause()});
        throw Error(error.kind(), problem.message, problem.file, error.advice());
    }
}

bool mayHoldLabels(const Path& path)
{
    std::error_code ignored;
    if (!fs::is_directory(path, ignored))
        return !hasImageExtension(path);
    // A window waits for this, so a folder that is too large to tell is taken to have labels.
    int left = 5000;
    for (fs::recursive_directory_iterator entry(path, ignored); entry != end(entry);
         entry.increment(ignored)) {
        const auto isOf = [&entry](const LabelFormat& format) {
            return format.hasExtension(extensionOf(*entry));
        };
        if (--left == 0 || speaksOfMasks(entry->path().stem()) ||
            std::ranges::any_of(labelFormats(), isOf))
            return true;
    }
    return false;
}

} // namespace headroom

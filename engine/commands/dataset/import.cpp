#include "engine/commands/dataset/import.h"

#include "engine/commands/dataset/check.h"
#include "engine/commands/dataset/image_files.h"
#include "engine/dataset/near_duplicates.h"
#include "engine/formats/recognition.h"
#include "engine/imaging/image_file.h"
#include "engine/project/project.h"
#include "engine/system/files.h"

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

/// Where the project has the imported images that lie elsewhere. An image with the name and the
/// bytes of one in the project is that image. To corrected labels, so is the copy that an export
/// has converted.
std::unordered_map<Path, Path> knownImagesAmong(const Dataset& imported, const Dataset& existing,
                                                bool takesConverted, ImageInspector& inspector,
                                                const Monitor& monitor)
{
    if (existing.images.empty())
        return {};
    std::unordered_set<Path> stems;
    std::unordered_set<Path> places;
    for (const Image& image : imported.images) {
        stems.insert(image.file.stem());
        places.insert(image.file);
    }
    std::multimap<Path, const Image*> namesakes;
    std::vector<Path> files;
    for (const Image& image : existing.images) {
        if (places.erase(image.file) == 0 && stems.contains(image.file.stem()))
            namesakes.emplace(files.emplace_back(image.file).stem(), &image);
    }
    inspector.inspect(files, monitor);

    std::unordered_map<Path, Path> known;
    for (const Image& image : imported.images) {
        const auto isSame = [&](const auto& entry) {
            const Image& held = *entry.second;
            const ImageInfo& seen = inspector.of(held.file);
            if (held.file.filename() == image.file.filename() &&
                seen.print.digest == image.fingerprint->digest)
                return true;
            return takesConverted && !seen.traits.isOrdinary && held.size == image.size &&
                   clusterDuplicates(std::array{&held, &image}, DuplicateKind::Copies).back() == 0;
        };
        const auto [first, last] = namesakes.equal_range(image.file.stem());
        if (const auto found = std::find_if(first, last, isSame);
            found != last && places.contains(image.file))
            known[image.file] = namesakes.extract(found).mapped()->file;
    }
    return known;
}

void moveImages(const std::unordered_map<Path, Path>& known, const ImageInspector& inspector,
                ImportedDataset& imported)
{
    for (Image& image : imported.dataset.images) {
        const auto found = known.empty() ? known.end() : known.find(image.file);
        if (found == known.end())
            continue;
        if (auto frame = imported.otherFrames.extract(image.file))
            imported.otherFrames[found->second] = std::move(frame.mapped());
        if (imported.assumedEmpty.erase(image.file) > 0)
            imported.assumedEmpty.insert(found->second);
        image.file = found->second;
        image.fingerprint = inspector.of(image.file).print;
    }
    for (Problem& problem : imported.problems) {
        if (const auto found = known.find(problem.image); found != known.end())
            problem.image = found->second;
    }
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
    moveImages(knownImagesAmong(dataset, existing, request.existing == ExistingLabels::Replace,
                                inspector, monitor),
               inspector, imported);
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
    ImportWorkspace workspace{ImageInspector(project), [&copies] { return copies.folder(); }};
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
        const Path before =
            replaces ? Project::open(project).saveLabelsAs("before-replace.sqlite") : Path();
        merge = Project::addTo(project, std::move(imported.dataset), std::move(options), problemsOf,
                               monitor);
        copies.keep(copies.exist() ? merge.images : std::vector<Path>());
        announce(merge, monitor);
        if (replaces) {
            report.edit = merge.wholeEdit();
            report.labelsBefore = before;
        }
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
        if (--left == 0 || isNamedLikeMask(*entry, path) ||
            std::ranges::any_of(labelFormats(), isOf))
            return true;
    }
    return false;
}

} // namespace headroom

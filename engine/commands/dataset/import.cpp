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
        return {images.contains(problem.file) ? problem.file
                                              : pathFromUtf8(replace(toUtf8(problem.file))),
                replace(problem.message)};
    }

private:
    Path m_project;
    Path m_source;
    Path m_folder;
    Path m_root;
    bool m_madeProject = false;
    std::unordered_set<Path> m_kept;
};

/// An image with the name and the bytes of one in the project is that image, wherever it lies.
void recogniseKnownImages(ImportedDataset& imported, const Dataset& existing,
                          ImageInspector& inspector, const Monitor& monitor)
{
    std::unordered_set<Path> names;
    std::unordered_set<Path> places;
    for (const Image& image : imported.dataset.images) {
        names.insert(image.file.filename());
        places.insert(image.file);
    }
    std::vector<Path> namesakes = filesOf(existing.images);
    std::erase_if(namesakes, [&](const Path& file) {
        return places.erase(file) > 0 || !names.contains(file.filename());
    });
    inspector.inspect(namesakes, monitor);

    const auto keyOf = [&inspector](const Path& file) {
        return inspector.of(file).print.digest + toUtf8(file.filename());
    };
    std::multimap<std::string, Path> known;
    for (const Path& file : namesakes)
        known.emplace(keyOf(file), file);
    for (Image& image : imported.dataset.images) {
        const std::string key = keyOf(image.file);
        if (const auto found = known.lower_bound(key);
            places.contains(image.file) && found != known.end() && found->first == key) {
            auto frame = imported.otherFrames.extract(image.file);
            image.file = known.extract(found).mapped();
            if (frame)
                imported.otherFrames[image.file] = std::move(frame.mapped());
        }
    }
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

void announce(const Project::Addition& added, const Monitor& monitor)
{
    if (added.valCut.moved > 0)
        monitor.notice(describe(added.valCut));
    if (!added.hasTrainImages && added.boxes > 0)
        monitor.notice("The project has no train images yet: all of the imported images are "
                       "assigned to val or test.");
}

ImportReport importInto(const Path& project, const ImportRequest& request, Copies& copies,
                        const Monitor& monitor)
{
    // A project that cannot be opened should say so before the long read rather than after it.
    if (Project::existsAt(project))
        identifyImages(project, monitor);
    const Dataset existing =
        Project::existsAt(project) ? Project::open(project).dataset() : Dataset();
    ImportWorkspace workspace{ImageInspector(project), [&copies] { return copies.folder(); }};
    ImportedDataset imported = readDataset(request, workspace, monitor);
    ImageInspector& inspector = workspace.inspector;
    Dataset& dataset = imported.dataset;
    recogniseKnownImages(imported, existing, inspector, monitor);
    for (Image& image : dataset.images)
        image.fingerprint = inspector.of(image.file).print;
    dataset.levels = existing.levels ? existing.levels : inspector.levelsFor(dataset.images);
    checkPixels(dataset, inspector, imported.problems);
    remarkOnLeaks(dataset, monitor);

    const std::vector<Path> files = filesOf(dataset.images);
    const std::unordered_set<Path> images(files.begin(), files.end());
    ImportReport report{imported.format, 0, 0, std::move(imported.problems),
                        imported.otherFrames.size()};
    for (Problem& problem : report.problems)
        problem = copies.restated(std::move(problem), images);
    Project::AddOptions options{.monitor = monitor};
    if (!request.hints.frame.empty())
        options.misreadings = std::move(imported.otherFrames);

    const std::optional<Levels> levels = dataset.levels;
    const Project::Addition added =
        Project::addTo(project, std::move(dataset), report.problems, std::move(options));
    copies.keep(added.images);
    inspector.save(project);

    for (const Path& image : added.conflicts)
        report.problems.push_back({image, "the project already has other labels for this image, "
                                          "and keeps them instead of the imported ones"});
    if (levels != existing.levels)
        monitor.notice(std::format("Images of more than 8 bits are shown and trained on with {}.",
                                   levels->describe()));
    announce(added, monitor);
    report.images = added.images.size();
    report.boxes = added.boxes;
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
        const Problem problem = copies.restated({error.file(), error.cause()});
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
            return hasExtension(*entry, format.extension);
        };
        if (--left == 0 || std::ranges::any_of(labelFormats(), isOf))
            return true;
    }
    return false;
}

} // namespace headroom

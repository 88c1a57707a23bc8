#include "engine/commands/runs/lineage.h"

#include "engine/catalogue/model_description.h"
#include "engine/project/project.h"
#include "engine/text/phrases.h"

#include <ranges>
#include <unordered_set>

namespace headroom {
namespace {

bool areSame(const Image& frozen, const Image& current)
{
    return frozen.size == current.size &&
           (frozen.fingerprint && current.fingerprint
                ? frozen.fingerprint->isSamePicture(*current.fingerprint)
                : frozen.file.filename() == current.file.filename());
}

/// Whether the boxes that both have bear out that an id means the same class in both. It need not
/// in a project that was imported anew.
bool haveTheSameIds(const Dataset& frozen, const Dataset& current)
{
    std::size_t alike = 0;
    std::size_t unlike = 0;
    for (const Image& image : frozen.images) {
        const Image* own = current.findImage(image.id);
        if (!own || !areSame(image, *own))
            continue;
        for (const Annotation& object : image.annotations) {
            if (const auto same =
                    std::ranges::find(own->annotations, object.shape, &Annotation::shape);
                same != own->annotations.end() && current.hasClass(object.classId))
                ++(same->classId == object.classId ? alike : unlike);
        }
    }
    return alike > 20 * unlike;
}

bool isProjectOf(const RunFolder& run, const Path& folder)
try {
    Project project = Project::open(folder);
    if (!run.origin().projectId.empty())
        return project.id() == run.origin().projectId;
    return haveTheSameIds(run.dataset(), project.dataset());
} catch (const Error&) {
    return false;
}

/// The images that weights were trained on, by their paths or by their marks.
struct Learnt {
    std::unordered_set<Path> files;
    std::set<std::string> marks;
};

/// The checkpoints of earlier releases do not say, but their runs do for as long as they are there.
Learnt learntBy(Path checkpoint)
{
    Learnt learnt;
    for (std::set<Path> seen; fs::exists(checkpoint) && seen.insert(checkpoint).second;) {
        const SafetensorsReader file(checkpoint);
        if (!isCheckpoint(file))
            break;
        if (std::optional<std::set<std::string>> marks = ModelDescription::of(file).learnt) {
            learnt.marks = std::move(*marks);
            break;
        }
        const std::optional<RunFolder> run = runContaining(checkpoint);
        if (!run)
            break;
        const Dataset labels = labelsOf(*run);
        for (const Image* image : labels.labelledImages(Split::Train))
            learnt.files.insert(image->file);
        checkpoint = run->origin().initialWeights.value_or(Path());
    }
    return learnt;
}

} // namespace

std::optional<Path> projectOf(const RunFolder& run)
{
    // The one that it lies in comes first, since the two may have been moved or copied together.
    for (const Path& folder : {run.path().parent_path().parent_path(), run.origin().project}) {
        if (!folder.empty() && isProjectOf(run, folder))
            return folder;
    }
    return std::nullopt;
}

LabelChanges labelChangesBetween(const Dataset& before, const Dataset& after, Split split)
{
    const auto isIn = [split](const Image& image) {
        return image.labelled && image.split == split;
    };
    const auto isSameLabel = [](const Annotation& a, const Annotation& b) {
        return a.classId == b.classId && a.shape == b.shape && a.crowd == b.crowd &&
               a.difficult == b.difficult;
    };
    LabelChanges changes{.added =
                             static_cast<std::size_t>(std::ranges::count_if(after.images, isIn))};
    for (const Image& old : before.images | std::views::filter(isIn)) {
        const Image* now = after.findImage(old.id);
        if (!now || !isIn(*now)) {
            ++changes.removed;
            continue;
        }
        --changes.added;
        changes.relabelled +=
            std::ranges::equal(old.annotations, now->annotations, isSameLabel) ? 0 : 1;
    }
    return changes;
}

std::optional<RunFolder> runContaining(const Path& checkpoint)
{
    if (!RunFolder::isRun(checkpoint.parent_path()))
        return std::nullopt;
    const RunFolder run = RunFolder::open(checkpoint.parent_path());
    const bool isItsOwn = std::ranges::equal(
        run.classes(), ModelDescription::of(SafetensorsReader(checkpoint)).classes, {},
        &ObjectClass::name);
    return isItsOwn ? std::optional(run) : std::nullopt;
}

std::vector<std::string> currentClassNames(const Path& checkpoint, MergedClassNaming merged)
{
    std::vector<std::string> names = ModelDescription::of(SafetensorsReader(checkpoint)).classes;
    std::optional<RunFolder> run;
    try {
        run = runContaining(checkpoint);
    } catch (const Error&) {
        return names; // A checkpoint needs nothing of its run to predict.
    }
    const std::optional<Path> project = run ? projectOf(*run) : std::nullopt;
    if (!project)
        return names;

    const Dataset frozen{run->classes()};
    const Dataset current{Project::open(*project).classes()};
    for (auto name = names.begin(); const ObjectClass& own : frozen.classes) {
        const std::optional<ClassId> namesake = current.classNamed(own.name);
        const auto heir = std::ranges::find_if(current.classes, [&](const ObjectClass& one) {
            return one.id == own.id || (merged == MergedClassNaming::TakesTheOthers &&
                                        std::ranges::count(one.absorbed, own.id) > 0);
        });
        if (heir != current.classes.end())
            *name = heir->name;
        else if (namesake && frozen.hasClass(*namesake))
            *name += " (deleted)"; // Another of the run's classes has taken its name.
        ++name;
    }
    return names;
}

Dataset labelsOf(const RunFolder& run)
{
    Dataset labels = run.dataset();
    const std::optional<Path> project = projectOf(run);
    const Dataset current = project ? Project::open(*project).dataset() : Dataset();
    for (Image& image : labels.images) {
        const Image* own = current.findImage(image.id);
        if (!own)
            continue;
        // The project knows best what the file at its own path shows.
        if (own->file == image.file && own->size == image.size) {
            image.fingerprint = own->fingerprint ? own->fingerprint : image.fingerprint;
        } else if (std::error_code unknown;
                   areSame(image, *own) && fs::exists(own->file, unknown)) {
            image.file = own->file;
            image.fingerprint = own->fingerprint;
        }
    }
    return labels;
}

void storeImagePaths(const RunFolder& run, const Dataset& labels)
{
    if (labels != run.dataset())
        run.relink(labels, projectOf(run).value_or(run.origin().project));
}

void markLearnt(Dataset& dataset, const Path& checkpoint)
{
    const auto [files, marks] = learntBy(checkpoint);
    std::set<ImageId> groups;
    for (Image& image : dataset.images) {
        image.learnt = image.split != Split::Train &&
                       (files.contains(image.file) ||
                        (image.fingerprint && marks.contains(shortDigestOf(*image.fingerprint))));
        if (image.learnt && image.group != 0)
            groups.insert(image.group);
    }
    for (Image& image : dataset.images)
        image.learnt =
            image.learnt || (image.split != Split::Train && groups.contains(image.group));
}

std::vector<const Image*> learntImages(const Dataset& dataset, Split split)
{
    std::vector<const Image*> images = pointersTo(dataset.images);
    std::erase_if(images, [split](const Image* image) {
        return !image->learnt || !image->labelled || image->split != split;
    });
    return images;
}

std::string describeLearnt(std::size_t images, Split split)
{
    return std::format(
        "The {} scores leave out {} that the model has already seen in training, either as a copy "
        "of a train image or in the run that its initial weights came from.",
        nameOf(split), counted(images, "image"));
}

} // namespace headroom

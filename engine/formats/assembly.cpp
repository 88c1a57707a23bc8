#include "engine/formats/assembly.h"

#include "engine/formats/class_lists.h"
#include "engine/formats/coordinates.h"
#include "engine/formats/file_kinds.h"
#include "engine/formats/split_lists.h"
#include "engine/formats/video.h"
#include "engine/imaging/image_header.h"
#include "engine/system/files.h"
#include "engine/text/text.h"

#include <numeric>
#include <ranges>
#include <thread>

namespace headroom {

namespace {

void remarkOnRotatedBoxes(const Path& source, ImportedDataset& imported)
{
    std::size_t count = 0;
    Problem problem{Problem::Kind::RotatedBoxes, source};
    for (const Image& image : imported.dataset.images) {
        for (const Annotation& object : image.annotations) {
            if (object.shape.rotated() && count++ == 0) {
                problem.image = image.file;
                problem.place = object.shape.box;
            }
        }
    }
    problem.message = std::format("{} rotated; the project keeps each angle, and a detector of "
                                  "upright boxes learns the box that encloses it",
                                  counted(count, "box is", "boxes are"));
    if (count > 0)
        imported.problems.push_back(std::move(problem));
}

/// Tells which images may have had their labels in a file that could not be used.
class FailedLabelFiles {
public:
    FailedLabelFiles(const std::vector<Problem>& problems, const ImageFinder& finder)
    {
        for (const Problem& problem : problems) {
            if (problem.kind != Problem::Kind::UnreadFile &&
                problem.kind != Problem::Kind::MissingImage)
                continue;
            m_stems.insert(caseFolded(toUtf8(problem.file.stem())));
            m_areOfAny = m_areOfAny ||
                         (problem.kind == Problem::Kind::UnreadFile &&
                          !finder.knowsStem(problem.file) && !hasExtension(problem.file, ".txt"));
        }
    }

    bool mayLabel(const Path& image) const
    {
        return m_areOfAny || m_stems.contains(caseFolded(toUtf8(image.stem()))) ||
               m_stems.contains(caseFolded(toUtf8(image.filename())));
    }

private:
    std::unordered_set<std::string> m_stems;
    bool m_areOfAny = false;
};

/// What cannot be placed in most of a dataset's images is another kind of label, such as a tag. To
/// ignore those images whole would leave no background to learn from or to score on.
void keepSomeBackground(std::vector<Image>& images)
{
    const auto isAllIgnored = [](const Image& image) {
        return std::ranges::count(image.ignored, Box::covering(image.size)) > 0;
    };
    if (images.size() < 10 || 2 * std::ranges::count_if(images, isAllIgnored) <= std::ssize(images))
        return;
    for (Image& image : images)
        std::erase(image.ignored, Box::covering(image.size));
}

} // namespace

void DatasetAssembler::read(const FormatFiles& files)
{
    const LabelFormat& format = *files.format;
    // A large label file is parsed on one core, so the others decode the images meanwhile. It is
    // only a head start: `place` inspects whatever is left.
    std::jthread headStart([this](const std::stop_token& stop) {
        m_workspace.inspector.inspectUntil(m_finder.chosenImages(), stop);
    });
    const Path images = m_request.imagesFolder.value_or(Path());
    const ReadingContext context{m_source,
                                 m_finder,
                                 files.files,
                                 m_monitor,
                                 isVideo(images) ? images : Path(),
                                 m_request.format.has_value()};
    std::map<Path, ParsedLabels> stated;
    LabelBatch& failures = m_batches.emplace_back(LabelBatch{&format});
    try {
        const LabelFormat::FileReader reader = format.readerFor(context, m_shared[&format]);
        failures.problems = forEachReporting(
            files.files, "Reading labels", m_monitor, Problem::Kind::UnreadFile,
            [&](const Path& file) {
                reader(file, stated[format.hasFilePerImage ? file.parent_path() : file]);
            });
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::BadInput)
            throw;
        failures.problems = {Problem::of(Problem::Kind::UnreadFile, error)};
    }
    headStart = {};
    place(stated, format);
}

void DatasetAssembler::place(std::map<Path, ParsedLabels>& stated, const LabelFormat& format)
{
    for (auto& [where, labels] : stated) {
        LabelBatch& batch =
            m_batches.emplace_back(LabelBatch{&format, where, std::move(labels.classLists)});
        std::vector<Path> files;
        batch.problems =
            forEachReporting(labels.images, "Finding images", m_monitor,
                             Problem::Kind::MissingImage, [&](const ParsedImage& image) {
                                 Path& file = files.emplace_back();
                                 file = locate(image);
                             });
        std::vector<Path> found = files;
        std::erase(found, Path());
        m_workspace.inspector.inspect(found, m_monitor);

        std::vector<const ImageInfo*> inspections(files.size());
        int evidence = 0;
        for (std::size_t index = 0; index < files.size(); ++index) {
            if (files[index].empty())
                continue;
            if (const ImageInfo& inspection = m_workspace.inspector.of(files[index]);
                inspection.failure.empty()) {
                inspections[index] = &inspection;
                evidence += evidenceOfResizing(labels.images[index], inspection);
            } else if (m_claimed.insert(files[index]).second) {
                batch.problems.push_back(
                    {Problem::Kind::UnusableImage, files[index], inspection.failure});
            }
        }
        batch.placedImages.reserve(files.size());
        for (std::size_t index = 0; index < files.size(); ++index) {
            m_monitor.advance(
                {"Checking labels", static_cast<std::int64_t>(index), std::ssize(files)});
            if (inspections[index])
                batch.placedImages.push_back(placeObjects(std::move(labels.images[index]),
                                                          files[index], *inspections[index],
                                                          m_source.hints(), evidence, m_classes));
        }
        append(batch.problems, labels.problems);
        labels = {};
    }
}

Path DatasetAssembler::locate(const ParsedImage& stated)
{
    for (const std::string& name : stated.names) {
        const std::vector<Path> found = m_finder.find(name, stated.labelFile, stated.split);
        if (found.size() == 1)
            return found.front();
        m_contested.insert(found.begin(), found.end());
        if (found.size() > 1 && !stated.embedded)
            throw badInput(
                std::format("'{}' could mean {} or {}", name, toUtf8(found[0]), toUtf8(found[1])),
                stated.labelFile, "name the folder that holds the right images (--images)");
    }
    if (stated.embedded)
        return extract(stated);
    if (const std::optional<Path> file = m_finder.findUnreadable(stated.names.front()))
        throw badInput("these labels have no usable image, as " +
                           reportUnread({*file}).front().message,
                       stated.labelFile);
    throw badInput(std::format("cannot find the image '{}'", stated.names.front()),
                   stated.labelFile,
                   "if it is elsewhere, name the folder that holds the images (--images)");
}

Path DatasetAssembler::extract(const ParsedImage& stated)
{
    // The name comes from the label file's own, never from its content.
    const std::string bytes = stated.embedded();
    const Path below = stated.labelFile.lexically_relative(m_source.root());
    const Path file =
        Path(m_workspace.copies() / "embedded" / below)
            .replace_extension(imageFormatOf(bytes) == ImageFormat::Jpeg ? ".jpg" : ".png");
    createFolder(file.parent_path());
    writeFile(file, bytes);
    return file;
}

std::vector<Problem> DatasetAssembler::failures() const
{
    std::vector<Problem> problems;
    for (const LabelBatch& batch : m_batches) {
        if (batch.placedImages.empty())
            append(problems, batch.problems);
    }
    return problems;
}

std::vector<Problem> DatasetAssembler::problemsAround(const LabelSet& set) const
{
    std::vector<Problem> problems = m_shared.at(&set.format()).problems;
    const std::unordered_set<const LabelBatch*> own(set.batches().begin(), set.batches().end());
    for (const LabelBatch& batch : m_batches) {
        if (own.contains(&batch) || (batch.placedImages.empty() && batch.format == &set.format())) {
            append(problems, batch.problems);
        } else if (batch.placedImages.empty() && !batch.problems.empty()) {
            problems.push_back(batch.problems.front());
            if (batch.problems.size() > 1)
                problems.back().message += std::format(
                    "; none of these {} labels was used, and they have {}", batch.format->title,
                    counted(batch.problems.size() - 1, "more problem"));
        }
    }
    return problems;
}

ImportedDataset DatasetAssembler::assemble(const LabelSet* set)
{
    ImportedDataset imported{.format = "images"};
    std::vector<std::pair<Path, Split>> splitSources;
    if (set) {
        addLabelled(*set, imported);
        splitSources = m_shared[&set->format()].splitSources;
    }
    addUnlabelled(set != nullptr, imported);

    const SplitLists lists(m_source, m_finder, splitSources,
                           set && set->format().extensions.empty(), imported.problems);
    for (Image& image : imported.dataset.images) {
        if (const Split listed = lists.splitOf(image.file); listed != Split::None)
            image.split = listed;
        else if (image.split == Split::None)
            image.split = m_source.splitByFolder(image.file);
    }
    return imported;
}

std::vector<ClassList> DatasetAssembler::classListsOf(const LabelSet& set)
{
    std::vector<ClassList> lists = m_shared[&set.format()].classLists;
    for (const LabelBatch* batch : set.batches()) {
        if (batch->format == &set.format())
            std::ranges::copy(batch->classLists, std::back_inserter(lists));
    }
    if (std::ranges::any_of(lists, [](const ClassList& list) { return !list.classes.empty(); }))
        return lists;
    return classListsBeside(m_source,
                            [this](const std::string& name) { return m_classes.knows(name); });
}

void DatasetAssembler::addLabelled(const LabelSet& set, ImportedDataset& imported)
{
    imported.format = set.format().name;
    imported.problems = problemsAround(set);
    const std::vector<PlacedImage*> winners = set.resolveConflicts(imported.problems);
    ClassAssembler classes(m_classes, m_source.path(), imported.dataset.classes, imported.problems);
    for (const ClassList& list : classListsOf(set)) {
        classes.declare(list);
        imported.hasIndices = imported.hasIndices || list.hasIndices;
    }
    imported.dataset.images.reserve(winners.size());
    for (PlacedImage* placed : winners) {
        const auto adopt = [&](std::vector<Annotation>& objects) {
            for (Annotation& object : objects) {
                const auto skeleton = placed->skeletons.find(object.id);
                classes.adopt(object, skeleton == placed->skeletons.end() ? nullptr
                                                                          : skeleton->second.get());
            }
        };
        m_claimed.insert(placed->image.file);
        adopt(placed->image.annotations);
        if (placed->otherFrame)
            adopt(imported.otherFrames[placed->image.file] = std::move(*placed->otherFrame));
        imported.inUnclearFrame += placed->isFrameUnclear ? 1 : 0;
        imported.dataset.images.push_back(std::move(placed->image));
    }
    keepSomeBackground(imported.dataset.images);
    remarkOnRotatedBoxes(m_source.path(), imported);
}

bool DatasetAssembler::isDrawnCopy(const Path& image)
{
    constexpr int mostMeanDifference = 25;
    const std::optional<Path> original = m_finder.originalOf(image, m_claimed);
    if (!original)
        return false;
    m_workspace.inspector.inspect(std::vector{image}, m_monitor);
    const Fingerprint::Thumbnail& own = m_workspace.inspector.of(image).print.grey;
    return std::inner_product(own.begin(), own.end(),
                              m_workspace.inspector.of(*original).print.grey.begin(), 0,
                              std::plus(), [](int one, int other) {
                                  return std::abs(one - other);
                              }) < mostMeanDifference * std::ssize(own);
}

void DatasetAssembler::addUnlabelled(bool report, ImportedDataset& imported)
{
    std::vector<Path> files;
    std::vector<Path> drawn;
    for (const Path& file : m_finder.chosenImages()) {
        if (!m_claimed.contains(file))
            (isDrawnCopy(file) ? drawn : files).push_back(file);
    }
    const FailedLabelFiles failed(imported.problems, m_finder);
    if (!drawn.empty())
        imported.problems.push_back(
            {Problem::Kind::UnreadFile, drawn.front(),
             std::format("left out {}, such as this one",
                         counted(drawn.size(),
                                 "picture that seems to be a copy with the labels drawn on",
                                 "pictures that seem to be copies with the labels drawn on"))});

    m_workspace.inspector.inspect(files, m_monitor);
    for (const Path& file : files) {
        const ImageInfo& inspection = m_workspace.inspector.of(file);
        if (!inspection.failure.empty()) {
            imported.problems.push_back({Problem::Kind::UnusableImage, file, inspection.failure});
            continue;
        }
        const bool isDoubtful = failed.mayLabel(file) || m_contested.contains(file);
        const bool isEmpty = m_request.unlabelledAreEmpty && !isDoubtful;
        imported.dataset.images.push_back(
            {.file = file, .size = inspection.size, .labelled = isEmpty});
        if (isEmpty)
            imported.assumedEmpty.insert(file);
        else if (report)
            imported.problems.push_back(
                {Problem::Kind::UnlabelledImage, file,
                 std::string("this image has no labels, and counts as not labelled yet") +
                     (isDoubtful ? ", as its labels may be in a file that could not be used"
                                 : "; if such images are background, import again and count them "
                                   "as empty (--unlabelled empty)"),
                 file});
    }
}

} // namespace headroom

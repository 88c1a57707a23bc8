#include "engine/formats/assembly.h"

#include "engine/formats/split_lists.h"
#include "engine/imaging/image_header.h"
#include "engine/system/files.h"
#include "engine/text/text.h"

#include <ranges>

namespace headroom {

namespace {

void append(std::vector<Problem>& problems, const std::vector<Problem>& more)
{
    problems.insert(problems.end(), more.begin(), more.end());
}

std::vector<std::string> listedClasses(const ImportSource& source)
{
    const Path list = source.root() / classListName;
    std::vector<std::string> names =
        fs::is_regular_file(list) ? split(source.text(list), "\n") : std::vector<std::string>();
    std::erase(names, "_background_");
    std::erase(names, "__ignore__");
    return names;
}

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
    const LabelFormat::FileReader reader = format.readerFor(m_source, m_shared[&format]);
    std::map<Path, ParsedLabels> stated;
    std::vector<Problem> failures;
    forEachReporting(files.files, "Reading labels", m_monitor, failures, [&](const Path& file) {
        reader(file, stated[format.hasFilePerImage ? file.parent_path() : file]);
    });
    m_batches.push_back({.format = &format, .problems = std::move(failures)});

    for (auto& [where, labels] : stated) {
        place(labels,
              m_batches.emplace_back(LabelBatch{
                  &format, where, std::move(labels.classes), {}, std::move(labels.problems)}));
        labels = {};
    }
}

void DatasetAssembler::place(ParsedLabels& labels, LabelBatch& batch)
{
    const std::ptrdiff_t ofParsing = std::ssize(batch.problems);
    std::vector<Path> files;
    forEachReporting(labels.images, "Finding images", m_monitor, batch.problems,
                     [&](const ParsedImage& stated) {
                         Path& file = files.emplace_back();
                         file = locate(stated);
                     });
    std::vector<Path> found = files;
    std::erase(found, Path());
    m_workspace.inspector.inspect(found, m_monitor);

    for (std::size_t index = 0; index < files.size(); ++index) {
        m_monitor.advance({"Checking labels", static_cast<std::int64_t>(index), std::ssize(files)});
        const ParsedImage stated = std::move(labels.images[index]);
        if (files[index].empty())
            continue;
        if (const ImageInfo& inspection = m_workspace.inspector.of(files[index]);
            inspection.failure.empty())
            batch.placedImages.push_back(
                placeObjects(stated, files[index], inspection, m_source.hints().frame, m_classes));
        else if (m_claimed.insert(files[index]).second)
            batch.problems.push_back({files[index], inspection.failure});
    }
    // With no image at all, that is the cause to name first.
    if (batch.placedImages.empty())
        std::ranges::rotate(batch.problems, batch.problems.begin() + ofParsing);
}

Path DatasetAssembler::locate(const ParsedImage& stated)
{
    for (const std::string& name : stated.names) {
        const std::vector<Path> found = m_finder.find(name, stated.labelFile, stated.split);
        if (found.size() == 1)
            return found.front();
        if (found.size() > 1 && !stated.embedded)
            throw badInput(
                std::format("'{}' could mean {} or {}", name, toUtf8(found[0]), toUtf8(found[1])),
                stated.labelFile, "name the folder that holds the right images (--images)");
    }
    if (stated.embedded)
        return extract(stated);
    throw badInput(std::format("cannot find the image '{}'", stated.names.front()),
                   stated.labelFile,
                   "if it is elsewhere, name the folder that holds the images (--images)");
}

Path DatasetAssembler::extract(const ParsedImage& stated)
{
    // The name comes from the label file's own, never from its content.
    const std::string bytes = stated.embedded();
    const Path below = stated.labelFile.lexically_relative(m_source.root());
    const Path file = Path(m_workspace.copies() / "embedded" / below)
                          .replace_extension(readHeader(bytes).isJpeg ? ".jpg" : ".png");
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
        if (own.contains(&batch) || (batch.placedImages.empty() && batch.format == &set.format()))
            append(problems, batch.problems);
        else if (batch.placedImages.empty() && !batch.problems.empty())
            problems.push_back(batch.problems.front());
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

    const SplitLists lists(m_source, m_finder, splitSources, imported.problems);
    for (Image& image : imported.dataset.images) {
        if (const Split listed = lists.splitOf(image.file); listed != Split::None)
            image.split = listed;
        else if (image.split == Split::None)
            image.split = m_source.splitByFolder(image.file);
    }
    return imported;
}

void DatasetAssembler::addLabelled(const LabelSet& set, ImportedDataset& imported)
{
    imported.format = set.format().name;
    imported.problems = problemsAround(set);
    for (PlacedImage* placed : set.resolveConflicts(imported.problems)) {
        m_claimed.insert(placed->image.file);
        if (placed->otherFrame)
            imported.otherFrames.emplace(placed->image.file, std::move(*placed->otherFrame));
        imported.dataset.images.push_back(std::move(placed->image));
    }
    keepSomeBackground(imported.dataset.images);

    std::vector<std::string> declared = m_shared[&set.format()].classes;
    for (const LabelBatch* batch : set.batches()) {
        if (batch->format == &set.format())
            declared.insert(declared.end(), batch->classes.begin(), batch->classes.end());
    }
    renumberClasses(declared.empty() ? listedClasses(m_source) : declared, imported);
}

void DatasetAssembler::addUnlabelled(bool report, ImportedDataset& imported)
{
    std::vector<Path> files = m_finder.chosenImages();
    std::erase_if(files, [this](const Path& file) { return m_claimed.contains(file); });
    m_workspace.inspector.inspect(files, m_monitor);
    for (const Path& file : files) {
        const ImageInfo& inspection = m_workspace.inspector.of(file);
        if (!inspection.failure.empty()) {
            imported.problems.push_back({file, inspection.failure});
            continue;
        }
        imported.dataset.images.push_back({.file = file, .size = inspection.size});
        if (report)
            imported.problems.push_back(
                {file, "this image has no labels, and counts as not labelled yet"});
    }
}

/// Keeps the classes that are declared or used, in that order.
void DatasetAssembler::renumberClasses(const std::vector<std::string>& declared,
                                       ImportedDataset& imported)
{
    std::vector<ObjectClass>& classes = imported.dataset.classes;
    std::unordered_map<ClassId, ClassId> ids{{0, 0}};
    std::map<std::string, std::string> spellings;
    const auto keep = [&](ClassId id) {
        if (ids.emplace(id, std::ssize(classes) + 1).second) {
            const std::string& name = classes.emplace_back(ids[id], m_classes.nameOf(id)).name;
            if (const auto [twin, isNew] = spellings.emplace(caseFolded(name), name); !isNew)
                imported.problems.push_back(
                    {m_source.path(),
                     std::format("the classes '{}' and '{}' differ only in case; if they are the "
                                 "same class, merge them on the Dataset page (headroom class)",
                                 twin->second, name)});
        }
        return ids[id];
    };
    for (const std::string& name : declared)
        keep(m_classes.idOf(name));
    for (Image& image : imported.dataset.images) {
        for (Annotation& annotation : image.annotations)
            annotation.classId = keep(annotation.classId);
    }
    for (Annotation& annotation : imported.otherFrames | std::views::values | std::views::join)
        annotation.classId = keep(annotation.classId);
}

} // namespace headroom

#include "engine/formats/label_format.h"
#include "engine/formats/readers/label_studio_regions.h"
#include "engine/imaging/image_file.h"

namespace headroom {
namespace {

/// One of the pictures of a task, which may have several keys or a list under one.
struct TaskPicture {
    std::string key;
    std::size_t item = 0;
    std::string address;
    Json regions = Json::array();
};

/// A task names its image by an address, which may have a signature after it.
std::string pathIn(std::string address)
{
    if (const std::size_t local = address.find("?d="); local != std::string::npos)
        address.erase(0, local + 3);
    return percentDecoded(address.substr(0, address.find('?')));
}

std::vector<TaskPicture> picturesOf(const Json& data)
{
    std::vector<TaskPicture> pictures;
    for (auto entry = data.begin(); data.is_object() && entry != data.end(); ++entry) {
        for (std::size_t item = 0; const Json& value : *entry) {
            if (value.is_string() &&
                (entry.key() == "image" || hasImageExtension(pathFromUtf8(pathIn(textOf(value))))))
                pictures.push_back({entry.key(), item++, textOf(value)});
        }
    }
    // Beside "image", other keys mostly hold the name of the same file.
    const auto nameOf = [](const TaskPicture& picture) {
        return toUtf8(pathFromUtf8(pathIn(picture.address)).filename());
    };
    std::ranges::stable_partition(
        pictures, [](const TaskPicture& picture) { return picture.key == "image"; });
    const TaskPicture first = pictures.empty() ? TaskPicture() : pictures.front();
    std::erase_if(pictures, [&](const TaskPicture& other) {
        return other.key != first.key && nameOf(first).ends_with(nameOf(other));
    });
    return pictures.empty() ? std::vector{first} : pictures;
}

/// Gives each region to its picture. Returns how many do not say which that is, and went to the
/// first.
std::size_t dealOut(const Json& regions, std::vector<TaskPicture>& pictures)
{
    std::size_t undecided = 0;
    for (const Json& region : regions) {
        const std::string target = textOf(member(region, "to_name"));
        const bool namesKey = std::ranges::count(pictures, target, &TaskPicture::key) > 0;
        const std::string key = namesKey ? target : pictures.front().key;
        const auto item = numberOf(member(region, "item_index"));
        const auto found = std::ranges::find_if(pictures, [&](const TaskPicture& picture) {
            return picture.key == key &&
                   static_cast<double>(picture.item) == (std::isnan(item) ? 0 : item);
        });
        const auto ofKey = std::ranges::count(pictures, key, &TaskPicture::key);
        if (found == pictures.end() || (!namesKey && ofKey < std::ssize(pictures)) ||
            (std::isnan(item) && ofKey > 1))
            ++undecided;
        (found == pictures.end() ? pictures.front() : *found).regions.push_back(region);
    }
    return undecided;
}

/// The minimal export has a list for each control. Null if the task has no annotation.
Json minimalRegionsOf(const Json& task)
{
    Json regions =
        task.contains("annotation_id") || task.contains("annotator") ? Json::array() : Json();
    for (const Json& value : task) {
        for (std::size_t index = 0; value.is_array() && index < value.size(); ++index) {
            if (value[index].is_object())
                regions.push_back(value[index]);
        }
    }
    return regions;
}

/// Those of the ground truth, or else of the latest annotation. Null if there is none.
Json regionsOfTask(const Json& task, ParsedImage& image)
{
    if (!task.contains("data"))
        return minimalRegionsOf(task);
    std::vector<const Json*> annotations;
    for (const Json& annotation :
         member(task, task.contains("completions") ? "completions" : "annotations")) {
        if (!flagOf(annotation, "was_cancelled") && member(annotation, "result").is_array())
            annotations.push_back(&annotation);
    }
    std::ranges::stable_sort(annotations, {}, [](const Json* annotation) {
        return std::pair(flagOf(*annotation, "ground_truth"),
                         textOf(member(*annotation, "updated_at")));
    });
    if (annotations.size() > 1)
        image.note(
            Problem::Kind::ConflictingLabels,
            std::format("'{}' was annotated {} times, and the {} is used", image.names.front(),
                        annotations.size(),
                        flagOf(*annotations.back(), "ground_truth") ? "ground truth" : "latest"));
    return annotations.empty() ? Json() : annotations.back()->at("result");
}

void readLabelStudioTask(const Json& task, const ParsedImage& blank, ParsedLabels& labels)
{
    std::vector<TaskPicture> pictures = picturesOf(task.contains("data") ? task["data"] : task);
    const auto imageFor = [&blank](const TaskPicture& picture) {
        ParsedImage image = blank;
        image.names = {pathIn(picture.address), picture.address};
        return image;
    };
    ParsedImage first = imageFor(pictures.front());
    const Json regions = regionsOfTask(task, first);
    if (regions.is_null())
        return;
    const bool isUndecided = dealOut(regions, pictures) > 0;
    if (isUndecided)
        first.note(Problem::Kind::Interpretation,
                   std::format("the task of '{}' has a list of {} pictures, and its regions do not "
                               "say which they belong to, so they were put on this first one",
                               first.names.front(), pictures.size()));
    for (const TaskPicture& picture : pictures) {
        ParsedImage image = &picture == &pictures.front() ? first : imageFor(picture);
        readLabelStudioRegions(picture.regions, image);
        // Another key's picture may be there only to be looked at.
        if (&picture == &pictures.front() || !picture.regions.empty() ||
            (!isUndecided && picture.key == pictures.front().key))
            labels.images.push_back(std::move(image));
    }
}

void readLabelStudio(const ReadingContext& context, const Path& file, ParsedLabels& labels)
{
    Json tasks = readJson(file, context.source.hints().encoding);
    if (tasks.contains("result") && tasks.contains("task")) // As a storage receives one annotation.
        tasks = {{"data", member(tasks["task"], "data")}, {"annotations", Json::array({tasks})}};
    if (tasks.is_object())
        tasks = Json::array({std::move(tasks)});
    const ParsedImage blank{.labelFile = file,
                            .split = context.source.splitByName(file),
                            .units = ParsedImage::Units::Shares};
    for (const Json& task : tasks)
        readLabelStudioTask(task, blank, labels);
}

bool looksLikeLabelStudio(const Path& /*file*/, std::string_view start)
{
    return mentions(start, "original_width") || mentions(start, "rectanglelabels") ||
           mentions(start, "polygonlabels") || mentions(start, "completed_by") ||
           (mentions(start, "annotation_id") && mentions(start, "annotator"));
}

} // namespace

LabelFormat labelStudioFormat()
{
    return {.name = "labelstudio",
            .title = "Label Studio",
            .extensions = {".json"},
            .hasFilePerImage = false,
            .recognises = looksLikeLabelStudio,
            .readerFor = perFileReader<readLabelStudio>,
            .isDistinctive = true};
}

} // namespace headroom

#include "engine/formats/coco_json.h"
#include "engine/formats/label_format.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>

namespace headroom {
namespace {

using namespace coco;

/// COCO's other tasks repeat the objects of `instances_*.json`, or have none.
bool isOtherTask(const Path& file)
{
    const std::string name = folded(toUtf8(file.filename()));
    return std::ranges::any_of(std::array{"captions_", "person_keypoints_", "panoptic_", "stuff_",
                                          "image_info_", "labels_"},
                               [&name](const char* task) { return name.starts_with(task); });
}

bool looksLikeCoco(const Path& file)
{
    const std::string start = peekText(file);
    const auto has = [&start](const char* key) { return start.find(key) != std::string::npos; };
    return trimmed(start).starts_with('{') &&
           (has("\"file_name\"") || has("\"category_id\"") || has("\"categories\""));
}

Split splitOf(const Path& file, const Source& source)
{
    // From the end: "test_tubes_train.json" is for training.
    const std::vector<std::string> words = split(toUtf8(file.stem()), "_-. ");
    for (const std::string& word : words | std::views::reverse) {
        if (const Split named = splitNamed(word); named != Split::None)
            return named;
    }
    return source.splitByFolder(file);
}

std::string classNameOf(const Json& category)
{
    return category.at("name").is_null() ? "" : idOf(category["name"]);
}

Parts partsOf(const Json& object)
{
    Parts parts;
    // Run-length masks are objects rather than lists, and are not kept.
    const Json rings = object.value("segmentation", Json());
    for (std::size_t ring = 0; rings.is_array() && ring < rings.size(); ++ring) {
        Polygon polygon;
        for (std::size_t index = 0; index + 1 < rings[ring].size(); index += 2)
            polygon.push_back(
                {rings[ring].at(index).get<double>(), rings[ring].at(index + 1).get<double>()});
        if (!polygon.empty())
            parts.polygons.push_back(std::move(polygon));
    }
    const Json points = object.value("keypoints", Json());
    for (std::size_t index = 0; index + 2 < points.size(); index += 3)
        parts.keypoints.push_back(
            {{points.at(index).get<double>(), points.at(index + 1).get<double>()},
             points.at(index + 2).get<int>()});
    return parts;
}

Annotation annotationOf(const Json& object)
{
    Annotation annotation{.crowd = flagOf(object, "iscrowd"),
                          .difficult = flagOf(object, "difficult"),
                          .parts = partsOf(object)};
    if (object.value("bbox", Json()).empty() && !annotation.parts.polygons.empty()) {
        annotation.box = extentOf(annotation.parts.polygons);
        return annotation;
    }
    const Box box = boxOf(object.at("bbox"));
    const bool reversed = box.width < 0 || box.height < 0;
    annotation.box = reversed ? Box::spanning({box.x, box.y}, {box.right(), box.bottom()}) : box;
    return annotation;
}

/// Reads one file. It adds nothing to the labels until all three of its lists have been read.
class CocoReader {
public:
    CocoReader(const Path& file, Split split)
        : m_file(file), m_split(split), m_document(readJson(file))
    {
    }

    void addTo(StatedLabels& labels)
    {
        for (const Json& image : listOf(m_document, "images", m_file))
            readImage(image);
        for (const Json& category : listOf(m_document, "categories", m_file))
            m_classNames[idOf(category.at("id"))] = classNameOf(category);
        for (const Json& object : listOf(m_document, "annotations", m_file))
            readAnnotation(object, labels.problems);

        for (const Json& category : m_document["categories"]) {
            if (!isPlaceholder(category))
                labels.classes.push_back(classNameOf(category));
        }
        std::ranges::move(m_images, std::back_inserter(labels.images));
    }

private:
    void readImage(const Json& image)
    {
        const std::string id = idOf(image.at("id"));
        if (!m_imageIndex.emplace(id, m_images.size()).second)
            throw badInput(std::format("two images have the id {}", id), m_file);
        m_images.push_back({.labelFile = m_file,
                            .names = {image.at("file_name").get<std::string>()},
                            .size = statedSize(numberOf(image.value("width", Json())),
                                               numberOf(image.value("height", Json()))),
                            .split = m_split});
    }

    void readAnnotation(const Json& object, std::vector<Problem>& problems)
    {
        StatedImage* image = nullptr;
        const auto leaveOut = [&](const std::string& why) {
            const std::string id = object.contains("id") ? idOf(object["id"]) : "without an id";
            problems.push_back({m_file, std::format("left out annotation {} ({})", id, why)});
            if (image != nullptr)
                image->lostObjects = true;
        };
        try {
            const std::string imageId = idOf(object.at("image_id"));
            if (!m_imageIndex.contains(imageId)) {
                leaveOut("there is no image " + imageId);
                return;
            }
            image = &m_images[m_imageIndex[imageId]];
            const std::string classId = idOf(object.at("category_id"));
            m_usedClasses.insert(classId);
            if (m_classNames.contains(classId))
                image->objects.push_back({m_classNames[classId], annotationOf(object)});
            else
                leaveOut("there is no category " + classId);
        } catch (const Json::exception& exception) {
            leaveOut(describe(exception));
        }
    }

    /// Some tools put a category 0 before the real ones, as a background or a parent of them all.
    bool isPlaceholder(const Json& category) const
    {
        if (idOf(category["id"]) != "0" || m_usedClasses.contains("0"))
            return false;
        const std::string name = folded(classNameOf(category));
        return name.find("background") != std::string::npos ||
               category.value("supercategory", Json()) == "none";
    }

    Path m_file;
    Split m_split;
    Json m_document;
    std::vector<StatedImage> m_images;
    std::map<std::string, std::size_t> m_imageIndex;
    std::map<std::string, std::string> m_classNames;
    std::set<std::string> m_usedClasses;
};

class CocoFormat : public LabelFormat {
public:
    std::string name() const override { return "coco"; }

    Survey survey(const Source& source) const override
    {
        Survey found;
        std::ranges::copy_if(source.files(), std::back_inserter(found.files),
                             [](const Path& file) { return hasExtension(file, ".json"); });
        if (std::ranges::any_of(found.files, [](const Path& file) {
                return toUtf8(file.filename()).starts_with("instances_");
            }))
            std::erase_if(found.files, isOtherTask);
        found.recognised = std::ranges::any_of(found.files, looksLikeCoco);
        return found;
    }

    FileReader readerFor(const Source& source, StatedLabels& labels) const override
    {
        return [&source, &labels](const Path& file) {
            readingJson(file, [&] { CocoReader(file, splitOf(file, source)).addTo(labels); });
        };
    }
};

} // namespace

const LabelFormat& cocoFormat()
{
    static const CocoFormat format;
    return format;
}

} // namespace headroom

#include "engine/formats/json_values.h"
#include "engine/formats/label_format.h"

#include <algorithm>
#include <deque>
#include <format>
#include <unordered_map>
#include <variant>

namespace headroom {
namespace {

bool looksLikeCoco(const Path& /*file*/, std::string_view start)
{
    return trimmed(start).starts_with('{') &&
           (mentions(start, "file_name") || mentions(start, "category_id") ||
            mentions(start, "categories"));
}

ShapeParts partsOf(const Json& object)
{
    std::vector<Polygon> polygons;
    // Run-length masks are objects rather than lists, and are not kept.
    const Json& rings = member(object, "segmentation");
    for (std::size_t ring = 0; rings.is_array() && ring < rings.size(); ++ring) {
        Polygon polygon;
        polygon.reserve(rings[ring].size() / 2);
        for (std::size_t index = 0; index + 1 < rings[ring].size(); index += 2)
            polygon.push_back(
                {numberOf(rings[ring].at(index)), numberOf(rings[ring].at(index + 1))});
        if (!polygon.empty())
            polygons.push_back(std::move(polygon));
    }
    ShapeParts parts{Mask(std::move(polygons))};
    const Json& points = member(object, "keypoints");
    for (std::size_t index = 0; index + 2 < points.size(); index += 3)
        parts.keypoints.push_back({{numberOf(points.at(index)), numberOf(points.at(index + 1))},
                                   visibilityOf(numberOf(points.at(index + 2)))});
    return parts;
}

Box boundsOf(const Json& object, const Mask& mask)
{
    if (member(object, "bbox").empty() && !mask.empty())
        return mask.extent();
    const Box box = boxOf(object.at("bbox"));
    const bool reversed = box.width < 0 || box.height < 0;
    return reversed ? Box::spanning({box.x, box.y}, {box.right(), box.bottom()}) : box;
}

Annotation annotationOf(const Json& object)
{
    ShapeParts parts = partsOf(object);
    const Box box = boundsOf(object, parts.mask);
    return {.shape = {box, std::move(parts)},
            .crowd = flagOf(object, "iscrowd"),
            .difficult = flagOf(object, "difficult")};
}

/// Reads one file an item at a time. Its three lists may come in any order, so the objects wait
/// until all has been read.
class CocoReader {
public:
    CocoReader(const ImportSource& source, const Path& file)
        : m_file(file), m_split(source.splitByName(file))
    {
        const Json rest =
            readJsonItems(file, source.hints().encoding, std::bind_front(&CocoReader::take, this));
        for (const char* key : {"images", "categories", "annotations"})
            listOf(rest, key, file);
    }

    void addTo(ParsedLabels& labels)
    {
        for (; !m_objects.empty(); m_objects.pop_front())
            place(m_objects.front(), labels.problems);
        for (const Json& category : m_categories) {
            if (!isPlaceholder(category))
                labels.classes.push_back(textOf(category["name"]));
        }
        std::ranges::move(m_images, std::back_inserter(labels.images));
    }

private:
    struct Object {
        std::string id;
        std::string imageId;
        std::string classId;
        std::variant<Annotation, std::string> annotationOrFault;
    };

    void take(const std::string& list, const Json& item)
    {
        if (list == "images") {
            takeImage(item);
        } else if (list == "categories") {
            m_classNames[textOf(item.at("id"))] = textOf(item.at("name"));
            m_categories.push_back(item);
        } else if (list == "annotations") {
            Object& object =
                m_objects.emplace_back(textOf(member(item, "id")), textOf(member(item, "image_id")),
                                       textOf(member(item, "category_id")));
            try {
                object.annotationOrFault = annotationOf(item);
            } catch (const Json::exception& exception) {
                object.annotationOrFault = describe(exception);
            }
        }
    }

    void takeImage(const Json& image)
    {
        const std::string id = textOf(member(image, "id"));
        const Json& name = member(image, image.contains("file_name") ? "file_name" : "coco_url");
        const auto [known, isNew] = m_imageIndex.emplace(id, m_images.size());
        if (isNew)
            m_images.push_back({.labelFile = m_file,
                                .names = {textOf(name)},
                                .size = statedSize(numberOf(member(image, "width")),
                                                   numberOf(member(image, "height"))),
                                .split = m_split});
        else if (m_images[known->second].names.front() != textOf(name))
            throw badInput(std::format("two images have the id {}", id), m_file);
    }

    void place(Object& object, std::vector<Problem>& problems)
    {
        const auto leaveOut = [&](const std::string& why) {
            problems.push_back(
                {m_file, std::format("left out annotation {} ({})",
                                     object.id.empty() ? "without an id" : object.id, why)});
        };
        const auto index = m_imageIndex.find(object.imageId);
        if (index == m_imageIndex.end()) {
            leaveOut("there is no image " + object.imageId);
            return;
        }
        ParsedImage& image = m_images[index->second];
        m_usesZero = m_usesZero || object.classId == "0";
        auto* annotation = std::get_if<Annotation>(&object.annotationOrFault);
        if (annotation && m_classNames.contains(object.classId)) {
            image.objects.push_back({m_classNames[object.classId], std::move(*annotation)});
            return;
        }
        leaveOut(annotation ? "there is no category " + object.classId
                            : std::get<std::string>(object.annotationOrFault));
        image.dropped.push_back(annotation ? std::optional(annotation->shape.box) : std::nullopt);
    }

    /// Some tools put a category 0 before the real ones, as a background or a parent of them all.
    bool isPlaceholder(const Json& category) const
    {
        if (textOf(category["id"]) != "0" || m_usesZero)
            return false;
        return contains(caseFolded(textOf(category["name"])), "background") ||
               member(category, "supercategory") == "none";
    }

    Path m_file;
    Split m_split;
    std::vector<ParsedImage> m_images;
    std::unordered_map<std::string, std::size_t> m_imageIndex;
    std::vector<Json> m_categories;
    std::unordered_map<std::string, std::string> m_classNames;
    std::deque<Object> m_objects;
    bool m_usesZero = false;
};

void readCoco(const ImportSource& source, const Path& file, ParsedLabels& labels)
{
    readingJson(file, [&] { CocoReader(source, file).addTo(labels); });
}

/// COCO's other tasks repeat the objects of `instances_*.json`, or have none.
void dropOtherCocoTasks(std::vector<Path>& files)
{
    const auto isJsonNamed = [](const Path& file, std::initializer_list<std::string_view> starts) {
        return hasExtension(file, ".json") && startsWithAny(file, starts);
    };
    if (std::ranges::any_of(files,
                            [&](const Path& file) { return isJsonNamed(file, {"instances_"}); }))
        std::erase_if(files, [&](const Path& file) {
            return isJsonNamed(file, {"captions_", "person_keypoints_", "panoptic_", "stuff_",
                                      "image_info_", "labels_"});
        });
}

} // namespace

LabelFormat cocoFormat()
{
    return {.name = "coco",
            .title = "COCO",
            .extension = ".json",
            .hasFilePerImage = false,
            .recognises = looksLikeCoco,
            .readerFor = perFileReader<readCoco>,
            .isDefaultForExtension = true,
            .dropRedundant = dropOtherCocoTasks};
}

} // namespace headroom

#include "engine/dataset/dataset_json.h"
#include "engine/formats/writers/writer.h"

namespace headroom {
namespace {

void addParts(const ShapeParts& parts, Json& object)
{
    object["segmentation"] = Json::array();
    for (const Polygon& polygon : parts.mask.polygons()) {
        Json& ring = object["segmentation"].emplace_back(Json::array());
        for (const Point& point : polygon)
            ring.insert(ring.end(), {point.x, point.y});
    }
    if (parts.keypoints.empty())
        return;
    Json& points = object["keypoints"] = Json::array();
    for (const auto& [position, visibility] : parts.keypoints)
        points.insert(points.end(), {position.x, position.y, visibility});
    object["num_keypoints"] = std::ranges::count_if(
        parts.keypoints, [](const Keypoint& point) { return point.visibility > 0; });
}

Json objectOf(const Annotation& annotation, const Dataset& dataset)
{
    Json object{{"category_id", dataset.labelOf(annotation.classId) + 1},
                {"bbox", annotation.shape.box},
                {"area", annotation.shape.box.area()},
                {"iscrowd", annotation.crowd ? 1 : 0}};
    if (annotation.difficult)
        object["difficult"] = 1;
    addParts(annotation.shape.parts(), object);
    return object;
}

Json categoriesOf(const Dataset& dataset)
{
    Json categories = Json::array();
    for (const ObjectClass& objectClass : dataset.classes)
        categories.push_back({{"id", categories.size() + 1}, {"name", objectClass.name}});
    return categories;
}

} // namespace

ExportedFeatures writeCoco(const ExportContext& job)
{
    // Kept as text, since a tree would take ten times the memory.
    std::map<Split, std::pair<std::string, std::string>> lists;
    const auto append = [](std::string& list, const Json& item) {
        list += (list.empty() ? "" : ",\n") + toAscii(item);
    };
    std::size_t boxes = 0;
    for (std::size_t id = 1; const auto& [image, file] : job.copies) {
        auto& [images, objects] = lists[image->split];
        append(images, {{"id", id},
                        {"file_name", file.filename()},
                        {"width", image->size.width},
                        {"height", image->size.height}});
        for (const Annotation& annotation : image->annotations) {
            Json object = objectOf(annotation, job.dataset);
            object["id"] = ++boxes;
            object["image_id"] = id;
            append(objects, object);
        }
        ++id;
    }
    for (const auto& [split, list] : lists)
        writeFile(
            job.prepare(std::format("annotations/instances_{}.json", nameOf(split))),
            std::format("{{\"info\":{{\"description\":\"Exported by Headroom\"}},\"licenses\":[],\n"
                        "\"categories\":{},\n\"images\":[\n{}],\n\"annotations\":[\n{}]}}\n",
                        toAscii(categoriesOf(job.dataset)), list.first, list.second));
    return {true, true, true, true};
}

} // namespace headroom

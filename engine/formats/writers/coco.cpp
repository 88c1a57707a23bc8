#include "engine/dataset/dataset_json.h"
#include "engine/formats/writers/writer.h"
#include "engine/geometry/rasterising.h"

namespace headroom {
namespace {

void addSegmentation(const Annotation& annotation, Size image, Json& object)
{
    const Shape& shape = annotation.shape;
    if (shape.mask().bitmap()) {
        const RunLengths runs = rasterised(shape.mask(), image);
        // COCO leaves the counts of a crowd as a list.
        object["segmentation"] = {
            {"size", {image.height, image.width}},
            {"counts", annotation.crowd ? Json(runs.counts) : Json(runs.compressed())}};
        object["area"] = runs.area();
        return;
    }
    object["area"] = shape.area();
    object["segmentation"] = Json::array();
    for (const Polygon& polygon : shape.mask().empty() && shape.rotated()
                                      ? std::vector<Polygon>{shape.rotated()->corners()}
                                      : shape.mask().polygons()) {
        Json& ring = object["segmentation"].emplace_back(Json::array());
        for (const Point& point : polygon)
            ring.insert(ring.end(), {point.x, point.y});
    }
}

/// pycocotools needs all of a class's keypoints in each of its objects.
void addKeypoints(std::vector<Keypoint> keypoints, const Skeleton& skeleton, Json& object)
{
    keypoints.resize(skeleton.names.size());
    Json& points = object["keypoints"] = Json::array();
    for (const auto& [position, visibility, score] : keypoints)
        points.insert(points.end(), {position.x, position.y, visibility});
    object["num_keypoints"] = std::ranges::count_if(
        keypoints, [](const Keypoint& point) { return point.visibility > 0; });
}

Json cocoObjectOf(const Annotation& annotation, Size image, const Skeleton& skeleton)
{
    Json object{{"bbox", annotation.shape.box}, {"iscrowd", annotation.crowd ? 1 : 0}};
    addSegmentation(annotation, image, object);
    if (!skeleton.names.empty())
        addKeypoints(annotation.shape.keypoints(), skeleton, object);
    if (const std::optional<RotatedBox>& rotated = annotation.shape.rotated())
        object["rotated_box"] = {rotated->centre.x, rotated->centre.y, rotated->width,
                                 rotated->height, rotated->degrees};
    if (annotation.shape.isStuff())
        object["isstuff"] = 1;
    if (annotation.difficult)
        object["difficult"] = 1;
    if (!annotation.attributes.empty())
        object["attributes"] = attributesToJson(annotation.attributes);
    // CVAT looks for it among the attributes, and trackers beside them.
    if (annotation.trackId)
        object["track_id"] = object["attributes"]["track_id"] = *annotation.trackId;
    return object;
}

Json categoriesOf(const Dataset& dataset, const std::map<ClassId, Skeleton>& skeletons)
{
    const auto fromOne = [](std::vector<std::pair<int, int>> pairs) {
        for (auto& [first, second] : pairs) {
            ++first;
            ++second;
        }
        return Json(pairs);
    };
    Json categories = Json::array();
    for (const ObjectClass& objectClass : dataset.classes) {
        Json& category = categories.emplace_back(
            Json{{"id", categories.size() + 1}, {"name", objectClass.name}});
        const Skeleton& skeleton = skeletons.at(objectClass.id);
        if (!objectClass.supercategory.empty())
            category["supercategory"] = objectClass.supercategory;
        if (!skeleton.names.empty())
            category.update({{"keypoints", skeleton.names}, {"skeleton", fromOne(skeleton.edges)}});
        if (!skeleton.mirrorPairs.empty())
            category["mirror_pairs"] = fromOne(skeleton.mirrorPairs);
    }
    return categories;
}

} // namespace

void writeCoco(ExportContext& job)
{
    // Kept as text, since a tree would take ten times the memory.
    std::map<Split, std::pair<std::string, std::string>> lists;
    const auto add = [](std::string& list, const Json& item) {
        list += (list.empty() ? "" : ",\n") + toAscii(item);
    };
    const std::map<ClassId, Skeleton> skeletons = wholeSkeletons(job.dataset);
    std::size_t boxes = 0;
    for (std::size_t id = 1; const auto& [image, file] : job.copies) {
        auto& [images, objects] = lists[image->split];
        add(images, {{"id", id},
                     {"file_name", file.filename()},
                     {"width", image->size.width},
                     {"height", image->size.height}});
        for (const Annotation& annotation : image->annotations) {
            Json object = cocoObjectOf(annotation, image->size, skeletons.at(annotation.classId));
            object["id"] = ++boxes;
            object["image_id"] = id;
            object["category_id"] = job.dataset.labelOf(annotation.classId) + 1;
            add(objects, object);
        }
        ++id;
    }
    for (const auto& [split, list] : lists)
        writeFile(
            job.prepare(std::format("annotations/instances_{}.json", nameOf(split))),
            std::format("{{\"info\":{{\"description\":\"Exported by Headroom\"}},\"licenses\":[],\n"
                        "\"categories\":{},\n\"images\":[\n{}],\n\"annotations\":[\n{}]}}\n",
                        toAscii(categoriesOf(job.dataset, skeletons)), list.first, list.second));
}

} // namespace headroom

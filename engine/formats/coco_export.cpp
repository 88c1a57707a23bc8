#include "engine/formats/coco_export.h"

#include "engine/core/files.h"
#include "engine/core/text.h"
#include "engine/dataset/dataset_json.h"

#include <format>
#include <set>

namespace headroom {
namespace {

void addParts(const Parts& parts, Json& object)
{
    object["segmentation"] = Json::array();
    for (const Polygon& polygon : parts.polygons) {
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
                {"bbox", annotation.box},
                {"area", annotation.box.area()},
                {"iscrowd", annotation.crowd ? 1 : 0}};
    if (annotation.difficult)
        object["difficult"] = 1;
    addParts(annotation.parts, object);
    return object;
}

Json emptyDocument(const Dataset& dataset)
{
    Json document{{"info", {{"description", "Exported by Headroom"}}},
                  {"licenses", Json::array()},
                  {"categories", Json::array()},
                  {"images", Json::array()},
                  {"annotations", Json::array()}};
    for (const ObjectClass& objectClass : dataset.classes)
        document["categories"].push_back(
            {{"id", dataset.labelOf(objectClass.id) + 1}, {"name", objectClass.name}});
    return document;
}

/// Namesakes from different folders meet in one here, and Windows ignores letter case.
Path unusedName(const Path& file, std::set<std::string>& usedStems)
{
    std::string stem = toUtf8(file.stem());
    for (int copy = 2; !usedStems.insert(folded(stem)).second; ++copy)
        stem = std::format("{}-{}", toUtf8(file.stem()), copy);
    return pathFromUtf8(stem) += file.extension();
}

} // namespace

ExportCounts exportCoco(const Dataset& dataset, const Path& folder, const Monitor& monitor)
{
    ExportCounts counts;
    for (const Split split : allSplits) {
        const std::vector<const Image*> images = dataset.labelledImages(split);
        if (images.empty())
            continue;
        const Path imageFolder = folder / "images" / nameOf(split);
        createFolder(imageFolder);
        Json document = emptyDocument(dataset);
        std::set<std::string> usedStems;
        for (const Image* image : images) {
            monitor.advance(
                {"Exporting " + nameOf(split), std::ssize(usedStems), std::ssize(images)});
            const Path name = unusedName(image->file, usedStems);
            requireFile(image->file);
            fs::copy_file(image->file, imageFolder / name);
            document["images"].push_back({{"id", ++counts.images},
                                          {"file_name", name},
                                          {"width", image->size.width},
                                          {"height", image->size.height}});
            for (const Annotation& annotation : image->annotations) {
                Json& object = document["annotations"].emplace_back(objectOf(annotation, dataset));
                object["id"] = ++counts.boxes;
                object["image_id"] = counts.images;
            }
        }
        createFolder(folder / "annotations");
        // Escaped to ASCII, because pycocotools opens files in the system's code page.
        writeFile(folder / "annotations" / std::format("instances_{}.json", nameOf(split)),
                  document.dump(-1, ' ', true, Json::error_handler_t::replace));
    }
    return counts;
}

} // namespace headroom

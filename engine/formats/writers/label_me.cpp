#include "engine/dataset/dataset_json.h"
#include "engine/formats/drawn_shapes.h"
#include "engine/formats/writers/writer.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/mask_pixels.h"

#include <numbers>

namespace headroom {
namespace {

/// Truth values are LabelMe's flags. The other attributes and rotated boxes are as in
/// X-AnyLabeling.
Json labelMeDetailsOf(const DrawnShape& drawn)
{
    const Annotation& annotation = drawn.object.annotation;
    Json json{{"label", drawn.object.className},
              {"group_id", drawn.group.empty() ? Json() : Json(std::stoi(drawn.group))},
              {"flags", Json::object()}};
    const Json attributes = attributesToJson(annotation.attributes);
    for (const auto& [name, value] : attributes.items()) {
        if (name == "description" && value.is_string())
            json[name] = value;
        else
            json[value.is_boolean() ? "flags" : "attributes"][name] = value;
    }
    if (annotation.crowd)
        json["flags"]["crowd"] = true;
    if (annotation.difficult)
        json["flags"]["difficult"] = true;
    if (annotation.trackId)
        json["track_id"] = *annotation.trackId;
    return json;
}

void addLabelMeShape(const DrawnShape& drawn, const Skeleton& skeleton, Size image, Json& shapes)
{
    const auto add = [&](const char* type, const Polygon& points) -> Json& {
        Json& json = shapes.emplace_back(labelMeDetailsOf(drawn));
        json.update({{"shape_type", type}, {"points", points}});
        return json;
    };
    const Shape& shape = drawn.shape();
    for (auto name = skeleton.names.begin();
         const auto& [position, visibility, score] : shape.keypoints()) {
        if (visibility > 0)
            add("point", {position})
                .update({{"label", *name},
                         {"flags", visibility == 1 ? Json{{"hidden", true}} : Json::object()}});
        ++name;
    }
    if (drawn.kind() == DrawnShape::Kind::Rectangle)
        add("rectangle", {{shape.box.x, shape.box.y}, {shape.box.right(), shape.box.bottom()}});
    if (shape.rotated())
        add("rotation", shape.rotated()->corners())["direction"] =
            shape.rotated()->degrees * std::numbers::pi / 180;
    for (const Polygon& polygon : shape.mask().polygons())
        add("polygon", polygon);
    if (const MaskPatch patch =
            shape.mask().bitmap() ? MaskPatch::of(shape.mask(), image) : MaskPatch();
        !patch.pixels.empty()) {
        const Point origin{1.0 * patch.origin.x, 1.0 * patch.origin.y};
        add("mask",
            {origin,
             {origin.x + patch.pixels.cols - 1, origin.y + patch.pixels.rows - 1}})["mask"] =
            toBase64(encodePng(patch.pixels));
    }
}

} // namespace

void writeLabelMe(ExportContext& job)
{
    const std::map<ClassId, Skeleton> skeletons = wholeSkeletons(job.dataset);
    for (const auto& [image, file] : job.copies) {
        Json document{{"version", "5.0.1"},
                      {"flags", Json::object()},
                      {"shapes", Json::array()},
                      {"imagePath", file.filename()},
                      {"imageData", nullptr},
                      {"imageWidth", image->size.width},
                      {"imageHeight", image->size.height}};
        for (int group = 1; const Annotation& annotation : image->annotations) {
            const Skeleton& skeleton = skeletons.at(annotation.classId);
            for (const DrawnShape& drawn : shapesOf(annotation, job.classOf(annotation),
                                                    image->size, std::to_string(group++)))
                addLabelMeShape(drawn, skeleton, image->size, document["shapes"]);
            if (annotation.shape.hasKeypoints())
                document["skeletons"][job.classOf(annotation).name] = skeleton;
        }
        writeFile(job.prepare(Path(file).replace_extension(".json")), toAscii(document, 2));
    }
}

} // namespace headroom

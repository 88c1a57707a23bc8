#include "engine/dataset/dataset_json.h"
#include "engine/formats/drawn_shapes.h"
#include "engine/formats/json_values.h"
#include "engine/formats/label_format.h"

namespace headroom {

namespace {

/// Empty for a line.
std::optional<Shape> labelMeGeometry(const Json& json, const std::string& type,
                                     const Polygon& points)
{
    if (type == "mask" && !points.empty() && !textOf(member(json, "mask")).empty())
        return maskShape(maskOfPicture(fromBase64(textOf(json["mask"])),
                                       {std::floor(points[0].x), std::floor(points[0].y)}));
    if (type == "rectangle" || type == "mask")
        return outlineShape(points).box;
    if (type == "circle" && points.size() == 2) {
        const double radius = std::hypot(points[1].x - points[0].x, points[1].y - points[0].y);
        return ellipseShape(points[0], {radius, radius}, 0);
    }
    if (type == "polygon" || type == "rotation" || type == "oriented_rectangle" || type.empty())
        return outlineShape(points);
    if ((type != "point" && type != "points") || points.empty())
        return std::nullopt;
    const Json& flags = member(json, "flags");
    const bool isHidden = flagOf(flags, "hidden") || flagOf(flags, "occluded");
    std::vector<Keypoint> keypoints;
    for (const Point& point : points)
        keypoints.push_back({point, flagOf(flags, "unlabelled") ? 0 : 2 - (isHidden ? 1 : 0)});
    return keypointShape(std::move(keypoints));
}

DrawnShape labelMeShapeOf(const Json& json)
{
    DrawnShape drawn{.object = {textOf(member(json, "label"))},
                     .toolsName = caseFolded(trimmed(textOf(member(json, "shape_type")))),
                     .group = textOf(member(json, "group_id"))};
    const Polygon points = pointsOf(json.at("points"));
    const std::optional<Shape> shape = labelMeGeometry(json, drawn.toolsName, points);
    drawn.hasArea = shape.has_value();
    drawn.object.isOriented = points.size() == 4 && (drawn.toolsName == "rotation" ||
                                                     drawn.toolsName == "oriented_rectangle");

    Annotation& annotation = drawn.object.annotation;
    annotation.shape = shape.value_or(outlineShape(points).box);
    addAttributes(member(json, "flags"), annotation.attributes);
    addAttributes(member(json, "attributes"), annotation.attributes);
    for (const char* key : {"description", "track_id", "difficult"}) {
        if (!textOf(member(json, key)).empty())
            addAttributes({{key, json[key]}}, annotation.attributes);
    }
    promoteAttributes(annotation);
    return drawn;
}

std::vector<DrawnShape> labelMeShapesIn(const Json& list, ParsedImage& image)
{
    std::vector<DrawnShape> shapes;
    forEachObject(list, image, [&](const Json& json) {
        DrawnShape drawn = labelMeShapeOf(json);
        const std::string& label = drawn.object.className;
        if (label != "__ignore__" && label != "_background_") {
            shapes.push_back(std::move(drawn));
            return;
        }
        image.leaveOut(std::format("a region marked '{}', which is not a class", label),
                       drawn.shape().box);
        image.remarks.back().hidesAnObject = label == "__ignore__";
    });
    return shapes;
}

/// LabelMe has no place for the order and the edges of keypoints, so an export adds a key for them.
void adoptSkeletons(const Json& skeletons, ParsedImage& image)
{
    for (ParsedObject& object : image.objects) {
        if (!object.skeleton || !skeletons.contains(object.className))
            continue;
        auto whole = skeletons[object.className].get<Skeleton>();
        object.annotation.shape =
            withKeypointsAt(object.annotation.shape, whole.absorb(*object.skeleton));
        object.skeleton = std::make_shared<const Skeleton>(std::move(whole));
    }
}

void readLabelMe(const ReadingContext& context, const Path& file, ParsedLabels& labels)
{
    const std::string encoding = context.source.hints().encoding;
    const Json document = readJson(file, encoding);
    if (!member(document, "shapes").is_array())
        throw badInput("this is not a LabelMe file, as it has no list of 'shapes'", file);

    // As in VOC, the label's own name leads where the two were renamed together.
    ParsedImage image{.labelFile = file,
                      .names = {toUtf8(file.stem()), textOf(member(document, "imagePath"))},
                      .size = sizeIn(document, "imageWidth", "imageHeight"),
                      .split = context.source.splitByFolder(file)};
    if (contains(image.names[1], image.names[0] + '.'))
        std::swap(image.names[0], image.names[1]);
    if (!textOf(member(document, "imageData")).empty())
        image.embedded = [file, encoding] {
            return fromBase64(textOf(member(readJson(file, encoding), "imageData")));
        };
    addShapes(labelMeShapesIn(document["shapes"], image), image);
    readingJson(file, [&] { adoptSkeletons(member(document, "skeletons"), image); });
    labels.images.push_back(std::move(image));
}

bool looksLikeLabelMe(const Path& /*file*/, std::string_view start)
{
    return mentions(start, "imagePath") || mentions(start, "imageData") ||
           (mentions(start, "shapes") && mentions(start, "points"));
}

} // namespace

LabelFormat labelMeFormat()
{
    return {.name = "labelme",
            .title = "LabelMe",
            .extensions = {".json"},
            .hasFilePerImage = true,
            .recognises = looksLikeLabelMe,
            .readerFor = perFileReader<readLabelMe>,
            .isDistinctive = true};
}

} // namespace headroom

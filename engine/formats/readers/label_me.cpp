#include "engine/formats/drawn_shapes.h"
#include "engine/formats/json_values.h"

#include <QByteArray>

namespace headroom {

namespace {

DrawnShape shapeOf(const Json& json)
{
    const Json& flags = member(json, "flags");
    DrawnShape shape{.toolsName = caseFolded(trimmed(textOf(member(json, "shape_type")))),
                     .label = textOf(member(json, "label")),
                     .points = pointsOf(json.at("points")),
                     .group = textOf(member(json, "group_id")),
                     .crowd = flagOf(flags, "crowd"),
                     .difficult = flagOf(flags, "difficult") || flagOf(json, "difficult"),
                     .visibility =
                         flagOf(flags, "unlabelled") ? 0 : 2 - (flagOf(flags, "hidden") ? 1 : 0)};
    const std::string& type = shape.toolsName;
    if (type == "rectangle" || type == "mask") {
        shape.kind = DrawnShape::Kind::Rectangle;
    } else if (type == "circle" && shape.points.size() == 2) {
        const auto [x, y] = shape.points[0];
        const double radius = std::hypot(shape.points[1].x - x, shape.points[1].y - y);
        shape.kind = DrawnShape::Kind::Rectangle;
        shape.points = cornersAroundEllipse({x, y}, {radius, radius}, 0);
    } else if (type == "polygon" || type == "rotation" || type == "oriented_rectangle" ||
               type.empty()) {
        shape.kind = DrawnShape::Kind::Outline;
    } else if (type == "point" || type == "points") {
        shape.kind = DrawnShape::Kind::Dots;
    }
    return shape;
}

std::vector<DrawnShape> shapesIn(const Json& list, ParsedImage& image, ParsedLabels& labels)
{
    std::vector<DrawnShape> shapes;
    for (const Json& json : list) {
        try {
            DrawnShape shape = shapeOf(json);
            if (shape.label != "__ignore__" && shape.label != "_background_") {
                shapes.push_back(std::move(shape));
                continue;
            }
            labels.leaveOut(image,
                            std::format("a region marked '{}', which is not a class", shape.label),
                            extentOf(shape));
            if (shape.label == "_background_")
                image.dropped.pop_back();
        } catch (const Json::exception& exception) {
            labels.leaveOut(image, std::format("a damaged shape ({})", describe(exception)));
        }
    }
    return shapes;
}

void readLabelMe(const ImportSource& source, const Path& file, ParsedLabels& labels)
{
    const std::string encoding = source.hints().encoding;
    const Json document = readJson(file, encoding);
    if (!member(document, "shapes").is_array())
        throw badInput("this is not a LabelMe file, as it has no list of 'shapes'", file);

    // As in VOC, the label's own name leads where the two were renamed together.
    ParsedImage image{.labelFile = file,
                      .names = {toUtf8(file.stem()), textOf(member(document, "imagePath"))},
                      .size = statedSize(numberOf(member(document, "imageWidth")),
                                         numberOf(member(document, "imageHeight"))),
                      .split = source.splitByFolder(file)};
    if (contains(image.names[1], image.names[0] + '.'))
        std::swap(image.names[0], image.names[1]);
    if (!textOf(member(document, "imageData")).empty())
        image.embedded = [file, encoding] {
            return QByteArray::fromBase64(QByteArray::fromStdString(textOf(
                                              member(readJson(file, encoding), "imageData"))))
                .toStdString();
        };
    addShapes(shapesIn(document["shapes"], image, labels), image, labels);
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
            .extension = ".json",
            .hasFilePerImage = true,
            .recognises = looksLikeLabelMe,
            .readerFor = perFileReader<readLabelMe>,
            .isDistinctive = true};
}

} // namespace headroom

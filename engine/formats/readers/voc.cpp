#include "engine/formats/label_format.h"
#include "engine/formats/stated_values.h"
#include "engine/formats/xml.h"

#include <numbers>
#include <ranges>

namespace headroom {

namespace {

/// Roboflow numbers the coordinates, and the LabelMe website has a <pt> for each point.
Mask polygonsOfVocObject(const pugi::xml_node& object)
{
    std::vector<Polygon> polygons;
    for (const pugi::xml_node& node : object.children("polygon")) {
        Polygon polygon;
        for (const pugi::xml_node& point : node.children("pt"))
            polygon.push_back({numberInTag(point, "x"), numberInTag(point, "y")});
        std::map<double, Point> numbered;
        for (const pugi::xml_node& child : node.children()) {
            const std::string_view tag = child.name();
            if (const double number = tag.empty() ? 0 : numberOrNan(tag.substr(1)); number > 0)
                (tag.starts_with('x') ? numbered[number].x : numbered[number].y) =
                    numberOrNan(child.child_value());
        }
        std::ranges::copy(numbered | std::views::values, std::back_inserter(polygon));
        if (polygon.size() >= 3)
            polygons.push_back(std::move(polygon));
    }
    return Mask(std::move(polygons));
}

Annotation detailsOfVocObject(const pugi::xml_node& object)
{
    Annotation annotation{.difficult = meansYes(object.child_value("difficult"))};
    for (const char* flag : {"truncated", "occluded"}) {
        if (meansYes(object.child_value(flag)))
            annotation.attributes[flag] = true;
    }
    for (const char* tag : {"pose", "track_id", "rotation"}) {
        if (const std::string text(trimmed(object.child_value(tag)));
            !text.empty() && caseFolded(text) != "unspecified")
            annotation.attributes[tag] = attributeOfText(text);
    }
    for (const pugi::xml_node& attribute : object.child("attributes").children("attribute"))
        annotation.attributes[attribute.child_value("name")] =
            attributeOfText(attribute.child_value("value"));
    promoteAttributes(annotation);
    return annotation;
}

void readVocObject(const pugi::xml_node& object, ParsedImage& image)
{
    if (meansYes(object.child_value("deleted")))
        return;
    const std::string name = object.child_value("name");
    ShapeParts parts{polygonsOfVocObject(object)};
    // Only direct children: the boxes of a person's <part>s are not objects.
    std::vector<Box> boxes;
    for (const pugi::xml_node& box : object.children("bndbox"))
        boxes.push_back(Box::spanning({numberInTag(box, "xmin"), numberInTag(box, "ymin")},
                                      {numberInTag(box, "xmax"), numberInTag(box, "ymax")}));
    if (const pugi::xml_node box = object.child("robndbox")) {
        // roLabelImg writes radians, of one turn at most.
        const double angle = numberInTag(box, "angle");
        const Shape turned =
            rotatedShape({{numberInTag(box, "cx"), numberInTag(box, "cy")},
                          numberInTag(box, "w"),
                          numberInTag(box, "h"),
                          std::abs(angle) > 6.3 ? angle : angle * 180 / std::numbers::pi});
        parts.rotated = turned.rotated();
        boxes.resize(1, turned.box);
    }
    if (boxes.empty() && !parts.mask.empty())
        boxes.push_back(maskShape(parts.mask).box);
    if (boxes.empty())
        image.leaveOut(std::format("a '{}' that has no <bndbox>", name));
    for (const Box& box : boxes) {
        Annotation annotation = detailsOfVocObject(object);
        annotation.shape = {box, boxes.size() == 1 ? parts : ShapeParts()};
        promoteRotation(annotation);
        image.objects.push_back({name, std::move(annotation)});
    }
}

void readVoc(const ReadingContext& context, const Path& file, ParsedLabels& labels)
{
    const pugi::xml_document document = readXml(context.source, file);
    const pugi::xml_node root = document.child("annotation");
    if (!root)
        throw unknownFormat(file, "it has no <annotation> or <annotations>");

    // Files get renamed in pairs, which leaves <filename> stale, so the label's name leads.
    ParsedImage image{
        .labelFile = file,
        .names = {toUtf8(file.stem()), root.child_value("filename"), root.child_value("path")},
        .size = statedSize(numberInTag(root.child("size"), "width"),
                           numberInTag(root.child("size"), "height")),
        .split = context.source.splitByFolder(file)};
    if (pathFromUtf8(image.names[1]).stem() == file.stem())
        image.names.erase(image.names.begin());
    for (const pugi::xml_node& object : root.children("object"))
        readVocObject(object, image);
    labels.images.push_back(std::move(image));
}

bool looksLikeVoc(const Path& /*file*/, std::string_view start)
{
    return hasElement(start, "annotation") && !hasElement(start, "annotations");
}

bool isImageSet(const Path& file)
{
    return contains(toUtf8(file), "/ImageSets/");
}

} // namespace

LabelFormat vocFormat()
{
    return {.name = "voc",
            .title = "Pascal VOC",
            .extensions = {".xml"},
            .hasFilePerImage = true,
            .recognises = looksLikeVoc,
            .readerFor = perFileReader<readVoc>,
            .isDefaultForExtension = true,
            .isCompanion = isImageSet};
}

} // namespace headroom

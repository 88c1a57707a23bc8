#include "engine/formats/drawn_shapes.h"
#include "engine/formats/xml.h"
#include "engine/text/text.h"

#include <map>

namespace headroom {

namespace {

double numberIn(const pugi::xml_node& node, const char* attribute)
{
    return numberOrNan(node.attribute(attribute).value());
}

bool hasFlag(const pugi::xml_node& node, const char* name)
{
    return meansYes(node.find_child_by_attribute("attribute", "name", name).child_value());
}

Polygon pointsIn(const pugi::xml_node& node)
{
    Polygon points;
    for (const std::string& pair : split(node.attribute("points").value(), ";")) {
        const std::size_t comma = std::min(pair.find(','), pair.size() - 1);
        points.push_back({numberOrNan(pair.substr(0, comma)), numberOrNan(pair.substr(comma + 1))});
    }
    return points;
}

/// The points whose extent is the shape's. Empty if it is no box, ellipse or mask.
Polygon cornersOf(const pugi::xml_node& node, double degrees)
{
    const std::string_view tag = node.name();
    const auto number = std::bind_front(numberIn, node);
    if (tag == "ellipse")
        return cornersAroundEllipse({number("cx"), number("cy")}, {number("rx"), number("ry")},
                                    degrees);
    if (tag == "mask")
        return {{number("left"), number("top")},
                {number("left") + number("width"), number("top") + number("height")}};
    if (tag != "box")
        return {};
    const Polygon corners{{number("xtl"), number("ytl")}, {number("xbr"), number("ybr")}};
    const Box box = Box::spanning(corners[0], corners[1]);
    return degrees == 0 ? corners : turnedCorners(box, degrees, box.centre());
}

class CvatReader {
public:
    CvatReader(const ImportSource& source, const Path& file, ParsedLabels& labels)
        : m_file(file), m_split(source.splitByName(file)), m_labels(labels)
    {
    }

    void read(const pugi::xml_node& root)
    {
        const pugi::xml_node scope = root.child("meta").find_child(
            [](const pugi::xml_node& node) { return !node.child("labels").empty(); });
        for (const pugi::xml_node& label : scope.child("labels").children("label")) {
            if (!label.child("parent"))
                m_labels.classes.emplace_back(label.child_value("name"));
        }
        for (const pugi::xml_node& node : root.children("image")) {
            Picture picture = pictureOf(node, {node.attribute("name").value()});
            picture.image.size = statedSize(numberIn(node, "width"), numberIn(node, "height"));
            for (const pugi::xml_node& shape : node.children())
                addShape(shape, shape, picture);
            finish(picture);
        }
        readTracks(root);
    }

private:
    struct Picture {
        ParsedImage image;
        std::vector<DrawnShape> shapes;
    };

    Picture pictureOf(const pugi::xml_node& node, std::vector<std::string> names) const
    {
        const Split subset = splitNamed(node.attribute("subset").value());
        return {{.labelFile = m_file,
                 .names = std::move(names),
                 .split = subset == Split::None ? m_split : subset}};
    }

    void readTracks(const pugi::xml_node& root)
    {
        std::map<std::pair<std::string, unsigned>, Picture> pictures;
        for (const pugi::xml_node& track : root.children("track")) {
            for (const pugi::xml_node& shape : track.children()) {
                if (!shape.attribute("frame"))
                    continue;
                const unsigned frame = shape.attribute("frame").as_uint();
                const auto [entry, isNew] =
                    pictures.try_emplace({track.attribute("task_id").value(), frame});
                if (isNew)
                    entry->second = pictureOf(track, {std::format("frame_{:06}", frame)});
                if (!shape.attribute("outside").as_bool())
                    addShape(shape, track, entry->second);
            }
        }
        for (auto& [frame, picture] : pictures)
            finish(picture);
    }

    /// `owner` has the label and the group: it is the shape, or its track.
    void addShape(const pugi::xml_node& node, const pugi::xml_node& owner, Picture& picture)
    {
        const std::string tag = node.name();
        if (tag.empty() || tag == "tag")
            return;
        const double degrees = parseNumber(node.attribute("rotation").value()).value_or(0);
        DrawnShape shape{.toolsName = tag,
                         .label = owner.attribute("label").value(),
                         .points = cornersOf(node, degrees),
                         .group = owner.attribute("group_id").as_int() == 0
                                      ? ""
                                      : owner.attribute("group_id").value(),
                         .crowd = hasFlag(node, "crowd") || hasFlag(node, "is_crowd"),
                         .difficult = hasFlag(node, "difficult"),
                         .visibility = node.attribute("outside").as_bool()
                                           ? 0
                                           : 2 - (node.attribute("occluded").as_bool() ? 1 : 0)};
        if (!shape.points.empty()) {
            shape.kind = DrawnShape::Kind::Rectangle;
        } else if (tag == "polygon" || tag == "points") {
            shape.kind = tag == "polygon" ? DrawnShape::Kind::Outline : DrawnShape::Kind::Dots;
            shape.points = pointsIn(node);
        }
        if (degrees != 0 && tag == "box")
            m_labels.problems.push_back(
                {m_file,
                 std::format("a '{}' in '{}' is rotated, and became the box that encloses it",
                             shape.label, picture.image.names.front())});
        picture.shapes.push_back(std::move(shape));
    }

    void finish(Picture& picture)
    {
        addShapes(picture.shapes, picture.image, m_labels);
        m_labels.images.push_back(std::move(picture.image));
    }

    const Path& m_file;
    Split m_split;
    ParsedLabels& m_labels;
};

void readCvat(const ImportSource& source, const Path& file, ParsedLabels& labels)
{
    const pugi::xml_document document = readXml(source, file);
    if (!document.child("annotations"))
        throw badInput("this is not a CVAT file, as it has no <annotations>", file);
    CvatReader(source, file, labels).read(document.child("annotations"));
}

bool looksLikeCvat(const Path& /*file*/, std::string_view start)
{
    return hasElement(start, "annotations");
}

} // namespace

LabelFormat cvatFormat()
{
    return {.name = "cvat",
            .title = "CVAT",
            .extension = ".xml",
            .hasFilePerImage = false,
            .recognises = looksLikeCvat,
            .readerFor = perFileReader<readCvat>};
}

} // namespace headroom

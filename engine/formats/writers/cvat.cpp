#include "engine/formats/drawn_shapes.h"
#include "engine/formats/writers/writer.h"
#include "engine/formats/xml.h"
#include "engine/text/phrases.h"

namespace headroom {

namespace {

void set(pugi::xml_node node, const char* attribute, const std::string& value)
{
    node.append_attribute(attribute) = value.c_str();
}

void declareLabels(pugi::xml_node root, const Dataset& dataset)
{
    pugi::xml_node labels =
        root.append_child("meta").append_child("project").append_child("labels");
    for (const ObjectClass& objectClass : dataset.classes) {
        pugi::xml_node label = labels.append_child("label");
        label.append_child("name").text() = objectClass.name.c_str();
        pugi::xml_node attributes = label.append_child("attributes");
        for (const char* flag : {"crowd", "difficult"}) {
            pugi::xml_node attribute = attributes.append_child("attribute");
            for (const auto& [tag, text] : {std::pair{"name", flag},
                                            {"mutable", "False"},
                                            {"input_type", "checkbox"},
                                            {"default_value", "false"},
                                            {"values", "false"}})
                attribute.append_child(tag).text() = text;
        }
    }
}

void addShape(pugi::xml_node image, const DrawnShape& shape)
{
    const bool isBox = shape.kind == DrawnShape::Kind::Rectangle;
    pugi::xml_node node = image.append_child(
        shape.kind == DrawnShape::Kind::Dots ? "points" : (isBox ? "box" : "polygon"));
    set(node, "label", shape.label);
    set(node, "occluded", shape.visibility == 1 ? "1" : "0");
    if (shape.visibility == 0)
        set(node, "outside", "1");
    if (!shape.group.empty())
        set(node, "group_id", shape.group);

    if (isBox) {
        set(node, "xtl", spelled(shape.points[0].x));
        set(node, "ytl", spelled(shape.points[0].y));
        set(node, "xbr", spelled(shape.points[1].x));
        set(node, "ybr", spelled(shape.points[1].y));
    } else {
        std::vector<std::string> pairs;
        std::ranges::transform(shape.points, std::back_inserter(pairs), [](Point point) {
            return spelled(point.x) + ',' + spelled(point.y);
        });
        set(node, "points", join(pairs, ";"));
    }
    for (const auto& [flag, isSet] :
         {std::pair{"crowd", shape.crowd}, {"difficult", shape.difficult}}) {
        if (isSet) {
            set(node.append_child("attribute"), "name", flag);
            node.last_child().text() = "true";
        }
    }
}

} // namespace

ExportedFeatures writeCvat(const ExportContext& job)
{
    pugi::xml_document document;
    pugi::xml_node root = document.append_child("annotations");
    root.append_child("version").text() = "1.1";
    declareLabels(root, job.dataset);
    for (int id = 0; const auto& [image, file] : job.copies) {
        const pugi::xml_node node = root.append_child("image");
        set(node, "id", std::to_string(id++));
        set(node, "name", toUtf8(file.filename()));
        set(node, "subset", nameOf(image->split));
        set(node, "width", std::to_string(image->size.width));
        set(node, "height", std::to_string(image->size.height));
        for (int group = 1; const Annotation& annotation : image->annotations) {
            for (const DrawnShape& shape :
                 shapesOf(annotation, job.classOf(annotation), std::to_string(group++)))
                addShape(node, shape);
        }
    }
    writeXml(job.prepare("annotations.xml"), document);
    return {true, true, true, true};
}

} // namespace headroom

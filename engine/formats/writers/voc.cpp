#include "engine/formats/writers/writer.h"
#include "engine/formats/xml.h"

#include <map>
#include <numbers>

namespace headroom {

namespace {

void add(pugi::xml_node parent, const char* tag, const std::string& text)
{
    parent.append_child(tag).text() = text.c_str();
}

/// As CVAT writes them, but for those that VOC has a tag for.
void addVocAttributes(pugi::xml_node object, const Annotation& annotation)
{
    Attributes attributes = annotation.attributes;
    const auto take = [&attributes](const char* name, const auto& suits) {
        const auto found = attributes.find(name);
        return found != attributes.end() && suits(found->second)
                   ? spelled(attributes.extract(found).mapped())
                   : "";
    };
    const auto isTrue = [](const Attributes::mapped_type& value) {
        return value == Attributes::mapped_type(true);
    };
    const std::string pose =
        take("pose", [](const auto& value) { return std::holds_alternative<std::string>(value); });
    add(object, "pose", pose.empty() ? "Unspecified" : pose);
    add(object, "truncated", take("truncated", isTrue).empty() ? "0" : "1");
    if (!take("occluded", isTrue).empty())
        add(object, "occluded", "1");
    add(object, "difficult", annotation.difficult ? "1" : "0");
    if (annotation.trackId)
        attributes["track_id"] = std::to_string(*annotation.trackId);
    pugi::xml_node list = attributes.empty() ? pugi::xml_node() : object.append_child("attributes");
    for (const auto& [name, value] : attributes) {
        const pugi::xml_node attribute = list.append_child("attribute");
        add(attribute, "name", name);
        add(attribute, "value", spelled(value));
    }
}

/// As roLabelImg writes it.
void addRotatedBox(pugi::xml_node object, const RotatedBox& rotated)
{
    add(object, "type", "robndbox");
    const pugi::xml_node box = object.append_child("robndbox");
    add(box, "cx", spelled(rotated.centre.x));
    add(box, "cy", spelled(rotated.centre.y));
    add(box, "w", spelled(rotated.width));
    add(box, "h", spelled(rotated.height));
    add(box, "angle", spelled(std::fmod(rotated.degrees, 360) * std::numbers::pi / 180));
}

pugi::xml_document documentOf(const ExportedImage& copy, const ExportContext& job)
{
    pugi::xml_document document;
    pugi::xml_node root = document.append_child("annotation");
    add(root, "folder", "JPEGImages");
    add(root, "filename", toUtf8(copy.file.filename()));
    const pugi::xml_node size = root.append_child("size");
    add(size, "width", std::to_string(copy.image->size.width));
    add(size, "height", std::to_string(copy.image->size.height));
    add(size, "depth", "3");
    for (const Annotation& annotation : copy.image->annotations) {
        pugi::xml_node object = root.append_child("object");
        add(object, "name", job.classOf(annotation).name);
        addVocAttributes(object, annotation);
        if (annotation.shape.rotated())
            addRotatedBox(object, *annotation.shape.rotated());
        const pugi::xml_node box = object.append_child("bndbox");
        add(box, "xmin", spelled(annotation.shape.box.x));
        add(box, "ymin", spelled(annotation.shape.box.y));
        add(box, "xmax", spelled(annotation.shape.box.right()));
        add(box, "ymax", spelled(annotation.shape.box.bottom()));
    }
    return document;
}

} // namespace

void writeVoc(ExportContext& job)
{
    std::map<Split, std::string> lists;
    for (const ExportedImage& copy : job.copies) {
        writeXml(job.prepare(("Annotations" / copy.file.stem()) += ".xml"), documentOf(copy, job));
        lists[copy.image->split] += toUtf8(copy.file.stem()) + '\n';
    }
    for (const auto& [split, names] : lists)
        writeFile(job.prepare(std::format("ImageSets/Main/{}.txt", nameOf(split))), names);
    using enum ExportContext::Part;
    job.cannotHold({Mask, Keypoints, Crowd});
}

} // namespace headroom

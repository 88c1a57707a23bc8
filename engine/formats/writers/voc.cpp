#include "engine/formats/writers/writer.h"
#include "engine/formats/xml.h"

#include <map>

namespace headroom {

namespace {

void add(pugi::xml_node parent, const char* tag, const std::string& text)
{
    parent.append_child(tag).text() = text.c_str();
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
        add(object, "name", job.classOf(annotation));
        add(object, "pose", "Unspecified");
        add(object, "truncated", "0");
        add(object, "difficult", annotation.difficult ? "1" : "0");
        const pugi::xml_node box = object.append_child("bndbox");
        add(box, "xmin", spelled(annotation.shape.box.x));
        add(box, "ymin", spelled(annotation.shape.box.y));
        add(box, "xmax", spelled(annotation.shape.box.right()));
        add(box, "ymax", spelled(annotation.shape.box.bottom()));
    }
    return document;
}

} // namespace

ExportedFeatures writeVoc(const ExportContext& job)
{
    std::map<Split, std::string> lists;
    for (const ExportedImage& copy : job.copies) {
        writeXml(job.prepare(("Annotations" / copy.file.stem()) += ".xml"), documentOf(copy, job));
        lists[copy.image->split] += toUtf8(copy.file.stem()) + '\n';
    }
    for (const auto& [split, names] : lists)
        writeFile(job.prepare(std::format("ImageSets/Main/{}.txt", nameOf(split))), names);
    return {.difficult = true};
}

} // namespace headroom

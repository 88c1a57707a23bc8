#include "engine/formats/label_format.h"
#include "engine/formats/xml.h"
#include "engine/text/text.h"

namespace headroom {

namespace {

double numberInTag(const pugi::xml_node& parent, const char* tag)
{
    return numberOrNan(parent.child_value(tag));
}

void readObject(const pugi::xml_node& object, ParsedImage& image, ParsedLabels& labels)
{
    const std::string name = object.child_value("name");
    if (!object.child("bndbox"))
        labels.leaveOut(image, std::format("a '{}' that has no <bndbox>", name));
    // Only direct children: the boxes of a person's <part>s are not objects.
    for (const pugi::xml_node& box : object.children("bndbox"))
        image.objects.push_back(
            {name,
             {.shape = Box::spanning({numberInTag(box, "xmin"), numberInTag(box, "ymin")},
                                     {numberInTag(box, "xmax"), numberInTag(box, "ymax")}),
              .difficult = meansYes(object.child_value("difficult"))}});
}

void readVoc(const ImportSource& source, const Path& file, ParsedLabels& labels)
{
    const pugi::xml_document document = readXml(source, file);
    const pugi::xml_node root = document.child("annotation");
    if (!root)
        throw badInput("this is not a Pascal VOC file, as it has no <annotation>", file);

    // Files get renamed in pairs, which leaves <filename> stale, so the label's name leads.
    ParsedImage image{
        .labelFile = file,
        .names = {toUtf8(file.stem()), root.child_value("filename"), root.child_value("path")},
        .size = statedSize(numberInTag(root.child("size"), "width"),
                           numberInTag(root.child("size"), "height")),
        .split = source.splitByFolder(file)};
    if (pathFromUtf8(image.names[1]).stem() == file.stem())
        image.names.erase(image.names.begin());
    for (const pugi::xml_node& object : root.children("object"))
        readObject(object, image, labels);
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
            .extension = ".xml",
            .hasFilePerImage = true,
            .recognises = looksLikeVoc,
            .readerFor = perFileReader<readVoc>,
            .isDefaultForExtension = true,
            .isCompanion = isImageSet};
}

} // namespace headroom

#include "engine/core/text.h"
#include "engine/formats/label_format.h"

#include <pugixml.hpp>

#include <algorithm>
#include <cmath>
#include <format>

namespace headroom {
namespace {

double numberIn(const pugi::xml_node& parent, const char* tag)
{
    return parseNumber(parent.child_value(tag)).value_or(std::nan(""));
}

void readObject(const pugi::xml_node& object, StatedImage& image, std::vector<Problem>& problems)
{
    const std::string name = object.child_value("name");
    const std::string difficult = folded(trimmed(object.child_value("difficult")));
    if (!object.child("bndbox")) {
        problems.push_back(
            {image.labelFile, std::format("left out a '{}' that has no <bndbox>", name)});
        image.lostObjects = true;
    }
    // Only direct children: the boxes of a person's <part>s are not objects.
    for (const pugi::xml_node& box : object.children("bndbox"))
        image.objects.push_back(
            {name,
             {.box = Box::spanning({numberIn(box, "xmin"), numberIn(box, "ymin")},
                                   {numberIn(box, "xmax"), numberIn(box, "ymax")}),
              .difficult = difficult == "1" || difficult == "true"}});
}

class VocFormat : public LabelFormat {
public:
    std::string name() const override { return "voc"; }

    Survey survey(const Source& source) const override
    {
        Survey found;
        std::ranges::copy_if(source.files(), std::back_inserter(found.files),
                             [](const Path& file) { return hasExtension(file, ".xml"); });
        found.recognised = std::ranges::any_of(found.files, [](const Path& file) {
            const std::string start = peekText(file);
            return start.find("<annotation>") != std::string::npos ||
                   start.find("<annotation ") != std::string::npos;
        });
        return found;
    }

    FileReader readerFor(const Source& source, StatedLabels& labels) const override
    {
        return [&source, &labels](const Path& file) { read(file, source, labels); };
    }

private:
    static void read(const Path& file, const Source& source, StatedLabels& labels)
    {
        const std::string text = readText(file);
        pugi::xml_document document;
        const pugi::xml_parse_result result = document.load_buffer(
            text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
        if (!result)
            throw badInput(
                std::format("this is not valid XML (line {}: {})",
                            1 + std::ranges::count(
                                    text.substr(0, static_cast<std::size_t>(result.offset)), '\n'),
                            folded(result.description())),
                file);
        const pugi::xml_node root = document.child("annotation");
        if (!root)
            throw badInput("this is not a Pascal VOC file, as it has no <annotation>", file);

        // Files get renamed in pairs, which leaves <filename> stale, so the label's name leads.
        StatedImage image{
            .labelFile = file,
            .names = {toUtf8(file.stem()), root.child_value("filename"), root.child_value("path")},
            .size = statedSize(numberIn(root.child("size"), "width"),
                               numberIn(root.child("size"), "height")),
            .split = source.splitByFolder(file)};
        if (pathFromUtf8(image.names[1]).stem() == file.stem())
            image.names.erase(image.names.begin());
        for (const pugi::xml_node& object : root.children("object"))
            readObject(object, image, labels.problems);
        labels.images.push_back(std::move(image));
    }
};

} // namespace

const LabelFormat& vocFormat()
{
    static const VocFormat format;
    return format;
}

} // namespace headroom

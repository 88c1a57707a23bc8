#include "engine/formats/json_values.h"
#include "engine/formats/label_format.h"

namespace headroom {

namespace {

void addImage(const Json& item, ParsedImage image, ParsedLabels& labels)
{
    image.names = {textOf(member(item, item.contains("image") ? "image" : "imagefilename"))};
    for (const Json& object :
         member(item, item.contains("annotations") ? "annotations" : "annotation")) {
        const auto number = [&object](const char* key) {
            return numberOf(member(member(object, "coordinates"), key));
        };
        image.objects.push_back(
            {textOf(member(object, "label")),
             {.shape = boxAround({number("x"), number("y")}, number("width"), number("height"))}});
    }
    labels.images.push_back(std::move(image));
}

void readCreateMl(const ReadingContext& context, const Path& file, ParsedLabels& labels)
{
    ParsedLabels found;
    const Json rest = readJsonItems(file, context.source.hints().encoding,
                                    [&](const std::string& /*list*/, const Json& item) {
                                        addImage(item, {.labelFile = file}, found);
                                    });
    if (!rest.is_array())
        throw badInput("this is not a Create ML file, as it is not a list of images", file);
    for (ParsedImage& image : found.images) {
        // labelImg writes a file per image, and "test_1.json" then says nothing of its split.
        image.split = found.images.size() > 1 ? context.source.splitByName(file)
                                              : context.source.splitByFolder(file);
        labels.images.push_back(std::move(image));
    }
}

bool looksLikeCreateMl(const Path& /*file*/, std::string_view start)
{
    return trimmed(start).starts_with('[') &&
           (mentions(start, "image") || mentions(start, "imagefilename")) &&
           (mentions(start, "coordinates") || mentions(start, "annotations"));
}

} // namespace

LabelFormat createMlFormat()
{
    return {.name = "createml",
            .title = "Create ML",
            .extensions = {".json"},
            .hasFilePerImage = false,
            .recognises = looksLikeCreateMl,
            .readerFor = perFileReader<readCreateMl>};
}

} // namespace headroom

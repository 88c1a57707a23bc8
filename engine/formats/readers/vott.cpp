// Microsoft's VoTT: its export, the file that it keeps for each asset, and its first version.

#include "engine/formats/drawn_shapes.h"
#include "engine/formats/json_values.h"
#include "engine/formats/label_format.h"

namespace headroom {
namespace {

/// A region's first tag is its class, and the others are attributes.
DrawnShape vottShapeOf(const Json& region)
{
    DrawnShape drawn{.toolsName = caseFolded(textOf(member(region, "type")))};
    Annotation& annotation = drawn.object.annotation;
    for (const Json& tag : member(region, "tags")) {
        if (drawn.object.className.empty())
            drawn.object.className = textOf(tag);
        else
            annotation.attributes[textOf(tag)] = true;
    }
    promoteAttributes(annotation);
    drawn.hasArea = drawn.toolsName != "point" && drawn.toolsName != "polyline";
    if (drawn.toolsName == "polygon")
        annotation.shape = outlineShape(pointsOf(region.at("points")));
    else if (region.contains("x1"))
        annotation.shape = Box::spanning(pointOf(region, "x1", "y1"), pointOf(region, "x2", "y2"));
    else
        annotation.shape = region.contains("boundingBox")
                               ? boxByKeys(region["boundingBox"])
                               : outlineShape(pointsOf(region.at("points"))).box;
    return drawn;
}

void addVottImage(ParsedImage image, const Json& regions, ParsedLabels& labels)
{
    std::vector<DrawnShape> shapes;
    forEachObject(regions, image,
                  [&shapes](const Json& region) { shapes.push_back(vottShapeOf(region)); });
    addShapes(std::move(shapes), image);
    labels.images.push_back(std::move(image));
}

void readVott(const ReadingContext& context, const Path& file, ParsedLabels& labels)
{
    const Json document = readJson(file, context.source.hints().encoding);
    const Split split = document.contains("asset") ? context.source.splitByFolder(file)
                                                   : context.source.splitByName(file);
    for (const Json& entry :
         document.contains("asset") ? Json::array({document}) : member(document, "assets")) {
        const Json& asset = member(entry, "asset");
        const bool isUnvisited = member(asset, "state") == 0 && member(entry, "regions").empty();
        if (!isUnvisited)
            addVottImage({.labelFile = file,
                          .names = {textOf(member(asset, "name")), textOf(member(asset, "path"))},
                          .size = sizeIn(member(asset, "size")),
                          .split = split},
                         member(entry, "regions"), labels);
    }
    // The first version measures in the pixels of its own window.
    for (const auto& [name, regions] : member(document, "frames").items())
        addVottImage({.labelFile = file,
                      .names = {name},
                      .size = regions.is_array() && !regions.empty() ? sizeIn(regions.front())
                                                                     : std::nullopt,
                      .split = split,
                      .units = ParsedImage::Units::OfDeclaredSize},
                     regions, labels);

    ClassList list{file};
    for (const Json& tag : member(document, "tags"))
        list.classes.push_back({.name = textOf(member(tag, "name"))});
    if (!list.classes.empty())
        labels.classLists.push_back(std::move(list));
}

bool looksLikeVott(const Path& /*file*/, std::string_view start)
{
    return (mentions(start, "asset") && mentions(start, "regions")) ||
           (mentions(start, "frames") && mentions(start, "x1") && mentions(start, "tags"));
}

} // namespace

LabelFormat vottFormat()
{
    return {.name = "vott",
            .title = "VoTT",
            .extensions = {".json"},
            .hasFilePerImage = true,
            .recognises = looksLikeVott,
            .readerFor = perFileReader<readVott>,
            .isDistinctive = true};
}

} // namespace headroom

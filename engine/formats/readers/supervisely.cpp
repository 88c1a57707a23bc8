// Supervisely's projects of images: `meta.json`, and `ann/NAME.json` beside `img/NAME`.

#include "engine/formats/drawn_shapes.h"
#include "engine/formats/json_values.h"
#include "engine/formats/label_format.h"
#include "engine/geometry/polygon.h"

#include <zlib.h>

namespace headroom {
namespace {

/// A class of graphs, whose objects refer to their nodes by key.
struct GraphClass {
    std::vector<std::string> keys;
    std::shared_ptr<const Skeleton> skeleton;
};
using GraphClasses = std::map<std::string, GraphClass>;

GraphClass graphClassOf(const Json& config)
{
    GraphClass graph;
    Skeleton skeleton;
    for (const auto& [key, node] : member(config, "nodes").items()) {
        graph.keys.push_back(key);
        skeleton.names.push_back(node.contains("label") ? tidied(textOf(node["label"])) : key);
    }
    const auto indexOf = [&graph](const Json& key) {
        return static_cast<int>(std::ranges::find(graph.keys, textOf(key)) - graph.keys.begin());
    };
    for (const Json& edge : member(config, "edges"))
        skeleton.edges.emplace_back(indexOf(member(edge, "src")), indexOf(member(edge, "dst")));
    skeleton.dropUnsoundPairs();
    graph.skeleton = std::make_shared<const Skeleton>(std::move(skeleton));
    return graph;
}

/// A PNG, which is compressed once more except in the newest files.
std::string pictureInBitmap(const Json& bitmap)
{
    constexpr std::size_t largest = 64 * mebibyte;
    std::string packed = fromBase64(textOf(bitmap.at("data")));
    if (packed.starts_with("\x89PNG"))
        return packed;
    for (std::size_t room = 4 * packed.size() + 1024; room <= largest; room *= 4) {
        std::string bytes(room, '\0');
        auto length = static_cast<uLongf>(room);
        const int result = uncompress(reinterpret_cast<Bytef*>(bytes.data()), &length,
                                      reinterpret_cast<const Bytef*>(packed.data()),
                                      static_cast<uLong>(packed.size()));
        if (result == Z_OK)
            return bytes.substr(0, length);
        if (result != Z_BUF_ERROR)
            break;
    }
    throw badInput("its bitmap is damaged, or over the limit of " + formatBytes(largest));
}

Shape polygonWithHoles(const Json& points)
{
    std::vector<Polygon> rings{pointsOf(points.at("exterior"))};
    const Box box = outlineShape(rings.front()).box;
    for (const Json& list : member(points, "interior")) {
        Polygon hole = pointsOf(list);
        if (signedAreaOf(hole) * signedAreaOf(rings.front()) > 0)
            std::ranges::reverse(hole);
        if (hole.size() >= 3)
            rings.push_back(std::move(hole));
    }
    return {box, rings.front().size() < 3 ? ShapeParts() : outlineShape(bridged(rings)).parts()};
}

void readGraph(const Json& nodes, const GraphClasses& graphs, ParsedObject& object)
{
    const auto declared = graphs.find(object.className);
    const GraphClass graph =
        declared == graphs.end() ? graphClassOf({{"nodes", nodes}}) : declared->second;
    std::vector<Keypoint> keypoints;
    for (const std::string& key : graph.keys) {
        const Json& node = member(nodes, key);
        keypoints.push_back(node.is_null() || flagOf(node, "disabled")
                                ? Keypoint()
                                : Keypoint{pointsOf(Json::array({node.at("loc")})).front(), 2});
    }
    object.annotation.shape = keypointShape(std::move(keypoints));
    object.skeleton = graph.skeleton;
}

DrawnShape superviselyShapeOf(const Json& json, const GraphClasses& graphs)
{
    DrawnShape drawn{.object = {textOf(member(json, "classTitle"))},
                     .toolsName = caseFolded(trimmed(textOf(member(json, "geometryType")))),
                     .group = textOf(member(json, "instance"))};
    Annotation& annotation = drawn.object.annotation;
    for (const Json& tag : member(json, "tags"))
        addAttributes({{textOf(tag.is_object() ? member(tag, "name") : tag),
                        member(tag, "value").is_null() ? Json(true) : tag["value"]}},
                      annotation.attributes);
    promoteAttributes(annotation);

    const std::string& type = drawn.toolsName;
    if (const Json& bitmap = member(json, "bitmap"); !bitmap.empty()) {
        annotation.shape = maskShape(maskOfPicture(
            pictureInBitmap(bitmap), pointsOf(Json::array({bitmap.at("origin")})).front()));
    } else if (type == "graph") {
        readGraph(json.at("nodes"), graphs, drawn.object);
    } else if (const Polygon points = pointsOf(json.at("points").at("exterior"));
               type == "rectangle" || (type.empty() && points.size() == 2)) {
        // Both corners are pixels of the object.
        const Box box = outlineShape(points).box;
        annotation.shape = {box.x, box.y, box.width + 1, box.height + 1};
    } else if (type == "point" && points.size() == 1) {
        annotation.shape = keypointShape({{points.front(), 2}});
    } else {
        annotation.shape = polygonWithHoles(json["points"]);
        drawn.hasArea = type == "polygon" || type.empty();
    }
    return drawn;
}

void readSupervisely(const ImportSource& source, const GraphClasses& graphs, const Path& file,
                     ParsedLabels& labels)
{
    const Json document = readJson(file, source.hints().encoding);
    if (!member(document, "objects").is_array() || document.contains("figures"))
        throw unknownFormat(file, "it is not one of Supervisely's files for images");
    ParsedImage image{.labelFile = file,
                      .names = {toUtf8(file.stem())},
                      .size = sizeIn(member(document, "size")),
                      .split = source.splitByFolder(file)};
    std::vector<DrawnShape> shapes;
    forEachObject(document["objects"], image,
                  [&](const Json& json) { shapes.push_back(superviselyShapeOf(json, graphs)); });
    addShapes(std::move(shapes), image);
    labels.images.push_back(std::move(image));
}

bool describesSuperviselyProject(const Path& file)
{
    return file.filename() == "meta.json" || file.filename() == "key_id_map.json";
}

LabelFormat::FileReader superviselyReaderFor(const ReadingContext& context, ParsedLabels& shared)
{
    GraphClasses graphs;
    Path folder = context.files.front().parent_path();
    for (int level = 0; level < 4 && shared.classLists.empty();
         ++level, folder = folder.parent_path()) {
        if (std::error_code ignored; !fs::is_regular_file(folder / "meta.json", ignored))
            continue;
        ClassList& list = shared.classLists.emplace_back(ClassList{folder / "meta.json"});
        append(
            shared.problems,
            forEachReporting(std::vector{list.file}, "Reading labels", context.monitor,
                             Problem::Kind::Classes, [&](const Path& file) {
                                 const Json meta = readJson(file, context.source.hints().encoding);
                                 for (const Json& one : member(meta, "classes")) {
                                     list.classes.push_back({.name = textOf(member(one, "title"))});
                                     if (member(one, "shape") == "graph")
                                         graphs[list.classes.back().name] =
                                             graphClassOf(member(one, "geometry_config"));
                                 }
                             }));
    }
    return std::bind_front(readSupervisely, std::cref(context.source), std::move(graphs));
}

bool looksLikeSupervisely(const Path& file, std::string_view start)
{
    return mentions(start, "objects") &&
           (mentions(start, "classTitle") ||
            (mentions(start, "size") && file.parent_path().filename() == "ann"));
}

} // namespace

LabelFormat superviselyFormat()
{
    return {.name = "supervisely",
            .title = "Supervisely",
            .extensions = {".json"},
            .hasFilePerImage = true,
            .recognises = looksLikeSupervisely,
            .readerFor = superviselyReaderFor,
            .isDistinctive = true,
            .isCompanion = describesSuperviselyProject};
}

} // namespace headroom

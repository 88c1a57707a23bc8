#include "engine/dataset/dataset_json.h"

#include "engine/geometry/rasterising.h"

namespace headroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RotatedBox, centre, width, height, degrees)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunLengths, size, counts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Transform, scale, shift, shear)

namespace {

/// A shape's keys stand among those of the object that has it.
Json withShape(Json json, const Shape& shape)
{
    json["box"] = shape.box;
    if (!shape.isPlainBox())
        json["parts"] = shape.parts();
    return json;
}

Shape shapeIn(const Json& json)
{
    return {json.at("box").get<Box>(), json.value("parts", ShapeParts())};
}

} // namespace

void to_json(Json& json, Split value)
{
    json = nameOf(value);
}

void from_json(const Json& json, Split& value)
{
    value = splitNamed(json.get<std::string>());
}

void to_json(Json& json, const Size& value)
{
    json = {{"width", value.width}, {"height", value.height}};
}

void from_json(const Json& json, Size& value)
{
    json.at("width").get_to(value.width);
    json.at("height").get_to(value.height);
}

void to_json(Json& json, const Point& value)
{
    json = {value.x, value.y};
}

void from_json(const Json& json, Point& value)
{
    value = {json.at(0).get<double>(), json.at(1).get<double>()};
}

void to_json(Json& json, const Box& value)
{
    json = {value.x, value.y, value.width, value.height};
}

void from_json(const Json& json, Box& value)
{
    value = {json.at(0).get<double>(), json.at(1).get<double>(), json.at(2).get<double>(),
             json.at(3).get<double>()};
}

void to_json(Json& json, const Keypoint& value)
{
    json = {{"position", value.position}, {"visibility", value.visibility}};
    if (value.score != 0)
        json["score"] = value.score;
}

void from_json(const Json& json, Keypoint& value)
{
    value = {json.at("position").get<Point>(), json.at("visibility").get<int>(),
             json.value("score", 0.F)};
}

void to_json(Json& json, const ShapeParts& value)
{
    json = {{"polygons", value.mask.polygons()}, {"keypoints", value.keypoints}};
    if (const RunLengths* bitmap = value.mask.bitmap()) {
        json["bitmap"] = *bitmap;
        json["placement"] = value.mask.placement();
    }
    if (value.mask.isStuff())
        json["stuff"] = true;
    if (value.rotated)
        json["rotated"] = *value.rotated;
}

void from_json(const Json& json, ShapeParts& value)
{
    if (json.contains("bitmap")) {
        auto bitmap = json["bitmap"].get<RunLengths>();
        const auto placement = json.at("placement").get<Transform>();
        value.mask = json.value("stuff", false) ? Mask::stuff(std::move(bitmap), placement)
                                                : Mask(std::move(bitmap), placement);
    } else {
        value.mask = Mask(json.at("polygons").get<std::vector<Polygon>>());
    }
    json.at("keypoints").get_to(value.keypoints);
    value.rotated = json.value("rotated", std::optional<RotatedBox>());
}

void to_json(Json& json, const Skeleton& value)
{
    json = {{"names", value.names}, {"edges", value.edges}, {"mirror_pairs", value.mirrorPairs}};
    if (value.hasNoMirrorPairs)
        json["no_mirror_pairs"] = true;
}

void from_json(const Json& json, Skeleton& value)
{
    json.at("names").get_to(value.names);
    json.at("edges").get_to(value.edges);
    json.at("mirror_pairs").get_to(value.mirrorPairs);
    value.hasNoMirrorPairs = json.value("no_mirror_pairs", false);
    value.dropUnsoundPairs();
}

void to_json(Json& json, const ObjectClass& value)
{
    json = {{"id", value.id}, {"name", value.name}};
    if (value.skeleton != Skeleton())
        json["skeleton"] = value.skeleton;
    if (!value.supercategory.empty())
        json["supercategory"] = value.supercategory;
    if (value.gapBefore > 0)
        json["gap_before"] = value.gapBefore;
}

void from_json(const Json& json, ObjectClass& value)
{
    value = {.id = json.at("id").get<ClassId>(),
             .name = json.at("name").get<std::string>(),
             .skeleton = json.value("skeleton", Skeleton()),
             .supercategory = json.value("supercategory", ""),
             .gapBefore = json.value("gap_before", 0)};
}

Json segmentationToJson(const Mask& mask, Size image)
{
    return {{"size", {image.height, image.width}},
            {"counts", rasterised(mask, image).compressed()}};
}

Json attributesToJson(const Attributes& attributes)
{
    Json json = Json::object();
    for (const auto& [name, attribute] : attributes)
        json[name] = std::visit([](const auto& held) { return Json(held); }, attribute);
    return json;
}

Attributes attributesFromJson(const Json& json)
{
    Attributes attributes;
    for (const auto& [name, held] : json.items()) {
        if (held.is_boolean())
            attributes[name] = held.get<bool>();
        else if (held.is_number())
            attributes[name] = held.get<double>();
        else
            attributes[name] = held.get<std::string>();
    }
    return attributes;
}

void to_json(Json& json, const Annotation& value)
{
    json = withShape({{"id", value.id}, {"class", value.classId}}, value.shape);
    if (value.crowd)
        json["crowd"] = true;
    if (value.difficult)
        json["difficult"] = true;
    if (value.trackId)
        json["track"] = *value.trackId;
    if (!value.attributes.empty())
        json["attributes"] = attributesToJson(value.attributes);
}

void from_json(const Json& json, Annotation& value)
{
    value = {.classId = json.at("class").get<ClassId>(),
             .shape = shapeIn(json),
             .crowd = json.value("crowd", false),
             .difficult = json.value("difficult", false),
             .id = json.value("id", ObjectId{0}),
             .trackId = json.value("track", std::optional<std::int64_t>()),
             .attributes = attributesFromJson(json.value("attributes", Json()))};
}

void to_json(Json& json, const Suggestion& value)
{
    json = withShape({{"classId", value.classId}, {"score", value.score}}, value.shape);
    if (!value.source.empty())
        json["source"] = value.source;
    if (value.completes != 0)
        json["completes"] = value.completes;
}

void from_json(const Json& json, Suggestion& value)
{
    value = {json.at("classId").get<ClassId>(), shapeIn(json), json.at("score").get<double>(),
             json.value("source", ""), json.value("completes", ObjectId{0})};
}

void to_json(Json& json, const Detection& value)
{
    json = withShape({{"label", value.label}, {"score", value.score}}, value.shape);
}

void from_json(const Json& json, Detection& value)
{
    value = {shapeIn(json), json.at("label").get<int>(), json.at("score").get<double>()};
}

void to_json(Json& json, const Levels& value)
{
    json = {{"black", value.black}, {"white", value.white}};
}

void from_json(const Json& json, Levels& value)
{
    json.at("black").get_to(value.black);
    json.at("white").get_to(value.white);
}

PixelMapping mappingIn(const Json& json)
{
    const auto bands = json.value("bands", std::optional<Bands>());
    if (bands && (std::ranges::min(*bands) < 1 || std::ranges::max(*bands) > mostBands))
        throw badInput("the stored choice of bands is damaged");
    return {json.at("levels").get<std::optional<Levels>>(), bands};
}

void to_json(Json& json, const Image& value)
{
    json = {
        {"id", value.id},       {"file", value.file},         {"size", value.size},
        {"split", value.split}, {"labelled", value.labelled}, {"annotations", value.annotations}};
    if (value.isUnfinished())
        json["ignored"] = value.ignoredRegions();
    if (value.fingerprint)
        json["fingerprint"] = value.fingerprint->encoded();
    if (value.learnt)
        json["learnt"] = true;
}

void from_json(const Json& json, Image& value)
{
    value = {.id = json.at("id").get<ImageId>(),
             .file = json.at("file").get<Path>(),
             .size = json.at("size").get<Size>(),
             .split = json.at("split").get<Split>(),
             .labelled = json.at("labelled").get<bool>(),
             .annotations = json.at("annotations").get<std::vector<Annotation>>(),
             .ignored = json.value("ignored", std::vector<Box>()),
             .fingerprint = Fingerprint::decoded(json.value("fingerprint", "")),
             .learnt = json.value("learnt", false)};
    numberObjects(value.annotations); // Version 2 of a snapshot has no ids.
}

} // namespace headroom

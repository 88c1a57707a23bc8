#pragma once

#include "engine/dataset/dataset.h"
#include "engine/postprocessing/detection.h"
#include "engine/text/json.h"

// The JSON forms of the dataset's types. Projects and runs store these, so keys must not change.
namespace headroom {

inline void to_json(Json& json, const Box& box)
{
    json = {box.x, box.y, box.width, box.height};
}

inline void from_json(const Json& json, Box& box)
{
    box = {json.at(0).get<double>(), json.at(1).get<double>(), json.at(2).get<double>(),
           json.at(3).get<double>()};
}

inline void to_json(Json& json, const Point& point)
{
    json = {point.x, point.y};
}

inline void from_json(const Json& json, Point& point)
{
    point = {json.at(0).get<double>(), json.at(1).get<double>()};
}

inline void to_json(Json& json, Split split)
{
    json = nameOf(split);
}

inline void from_json(const Json& json, Split& split)
{
    split = splitNamed(json.get<std::string>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Keypoint, position, visibility)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parts, polygons, keypoints)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ObjectClass, id, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Suggestion, classId, box, score)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Detection, box, label, score)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScoreCutoff, least, uncapped)

inline Json toJson(const std::optional<Levels>& levels)
{
    return levels
               ? Json{{"black", levels->black}, {"white", levels->white}, {"rigid", levels->rigid}}
               : Json();
}

/// From the key "levels" of a snapshot or checkpoint, which version 1 of either lacks.
inline std::optional<Levels> levelsIn(const Json& header)
{
    if (!header.contains("levels"))
        return Levels{0, 65'535, true};
    const Json& json = header["levels"];
    if (json.is_null())
        return std::nullopt;
    return Levels{json.at("black").get<double>(), json.at("white").get<double>(),
                  json.at("rigid").get<bool>()};
}

inline void to_json(Json& json, const Annotation& annotation)
{
    json = {{"class", annotation.classId}, {"box", annotation.box}};
    if (annotation.crowd)
        json["crowd"] = true;
    if (annotation.difficult)
        json["difficult"] = true;
    if (!annotation.parts.empty())
        json["parts"] = annotation.parts;
}

inline void from_json(const Json& json, Annotation& annotation)
{
    annotation = {json.at("class").get<ClassId>(), json.at("box").get<Box>(),
                  json.value("crowd", false), json.value("difficult", false),
                  json.value("parts", Parts{})};
}

/// As a run freezes it: what is undecided by then stays ignored.
inline void to_json(Json& json, const Image& image)
{
    json = {
        {"id", image.id},       {"file", image.file},         {"size", image.size},
        {"split", image.split}, {"labelled", image.labelled}, {"annotations", image.annotations}};
    if (image.isUnfinished())
        json["ignored"] = image.ignoredRegions();
    if (image.fingerprint)
        json["fingerprint"] = image.fingerprint->encoded();
    if (image.learnt)
        json["learnt"] = true;
}

inline void from_json(const Json& json, Image& image)
{
    image = {.id = json.at("id").get<ImageId>(),
             .file = json.at("file").get<Path>(),
             .size = json.at("size").get<Size>(),
             .split = json.at("split").get<Split>(),
             .labelled = json.at("labelled").get<bool>(),
             .annotations = json.at("annotations").get<std::vector<Annotation>>(),
             .ignored = json.value("ignored", std::vector<Box>()),
             .fingerprint = Fingerprint::decoded(json.value("fingerprint", "")),
             .learnt = json.value("learnt", false)};
}

} // namespace headroom

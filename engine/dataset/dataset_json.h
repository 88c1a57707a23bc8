#pragma once

#include "engine/dataset/dataset.h"
#include "engine/postprocessing/detection.h"
#include "engine/text/json.h"

// The JSON forms of the dataset's types. Projects and runs store these, so keys must not change.

namespace headroom {

void to_json(Json& json, Split value);
void from_json(const Json& json, Split& value);
void to_json(Json& json, const Size& value);
void from_json(const Json& json, Size& value);
void to_json(Json& json, const Point& value);
void from_json(const Json& json, Point& value);
void to_json(Json& json, const Box& value);
void from_json(const Json& json, Box& value);
void to_json(Json& json, const ShapeParts& value);
void from_json(const Json& json, ShapeParts& value);
void to_json(Json& json, const Skeleton& value);
void from_json(const Json& json, Skeleton& value);
void to_json(Json& json, const ObjectClass& value);
void from_json(const Json& json, ObjectClass& value);
void to_json(Json& json, const Annotation& value);
void from_json(const Json& json, Annotation& value);
void to_json(Json& json, const Suggestion& value);
void from_json(const Json& json, Suggestion& value);
void to_json(Json& json, const Detection& value);
void from_json(const Json& json, Detection& value);
void to_json(Json& json, const Levels& value);
void from_json(const Json& json, Levels& value);
/// As a run freezes it: what is undecided by then stays ignored.
void to_json(Json& json, const Image& value);
void from_json(const Json& json, Image& value);

/// From the keys "levels" and "bands" of `json`.
PixelMapping mappingIn(const Json& json);

/// As COCO's compressed run lengths over the whole image.
Json segmentationToJson(const Mask& mask, Size image);

Json attributesToJson(const Attributes& attributes);
Attributes attributesFromJson(const Json& json);

} // namespace headroom

#pragma once

#include "engine/formats/json_values.h"

namespace headroom {

/// One entry of a COCO file's annotations.
struct CocoObject {
    Annotation annotation;
    /// Its box holds the four numbers of "bbox" as they stand, and nothing says what they are.
    bool hasOpenBox = false;
    std::string fault; ///< Why it cannot be used, or else why it has lost its mask.
    bool isUsable = true;

    static CocoObject of(const Json& json);
};

/// A category's name, supercategory and skeleton.
ObjectClass cocoClassOf(const Json& category);

} // namespace headroom

#pragma once

#include "engine/core/json.h"
#include "engine/core/text.h"
#include "engine/dataset/geometry.h"

#include <cmath>

// The values of COCO files, in the forms that tools write them.
namespace headroom::coco {

/// Ids are opaque. 7, 7.0 and "7" are the same one.
inline std::string idOf(const Json& value)
{
    if (value.is_string())
        return value.get<std::string>();
    std::string text = toText(value);
    if (text.ends_with(".0"))
        text.resize(text.size() - 2);
    return text;
}

/// NaN for whatever is not a number or the text of one.
inline double numberOf(const Json& value)
{
    if (value.is_string())
        return parseNumber(value.get<std::string>()).value_or(std::nan(""));
    return value.is_number() ? value.get<double>() : std::nan("");
}

inline Box boxOf(const Json& bbox)
{
    return {numberOf(bbox.at(0)), numberOf(bbox.at(1)), numberOf(bbox.at(2)), numberOf(bbox.at(3))};
}

inline bool flagOf(const Json& object, const char* key)
{
    const auto value = object.find(key);
    return value != object.end() && (*value == true || numberOf(*value) == 1);
}

inline const Json& listOf(const Json& document, const char* key, const Path& file)
{
    if (!document.contains(key) || !document[key].is_array())
        throw badInput(std::string("this is not a COCO file, as it has no list of '") + key + "'",
                       file);
    return document[key];
}

} // namespace headroom::coco

#pragma once

#include "engine/geometry/box.h"
#include "engine/text/json.h"
#include "engine/text/text.h"

#include <cmath>

// The values in label files, in the forms that tools write them.

namespace headroom {

/// Null if `object` has no such key, or is no object.
inline const Json& member(const Json& object, const char* key)
{
    static const Json null;
    const auto found = object.find(key);
    return found == object.end() ? null : *found;
}

/// For names and ids, where 7, 7.0 and "7" are the same. Empty for null.
inline std::string textOf(const Json& value)
{
    if (value.is_null())
        return {};
    if (value.is_number_unsigned())
        return std::to_string(value.get<std::uint64_t>());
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
        return numberOrNan(value.get<std::string>());
    return value.is_number() ? value.get<double>() : std::nan("");
}

inline Box boxOf(const Json& bbox)
{
    return {numberOf(bbox.at(0)), numberOf(bbox.at(1)), numberOf(bbox.at(2)), numberOf(bbox.at(3))};
}

/// From a list of [x, y].
inline Polygon pointsOf(const Json& list)
{
    Polygon points;
    for (const Json& point : list)
        points.push_back({numberOf(point.at(0)), numberOf(point.at(1))});
    return points;
}

inline bool flagOf(const Json& object, const char* key)
{
    const Json& value = member(object, key);
    return value == true || numberOf(value) == 1;
}

/// Whether the start of a JSON file has that key, or a string like it.
inline bool mentions(std::string_view start, std::string_view key)
{
    return contains(start, std::format("\"{}\"", key));
}

inline const Json& listOf(const Json& document, const char* key, const Path& file)
{
    if (!document.contains(key) || !document[key].is_array())
        throw badInput(std::string("this is not a COCO file, as it has no list of '") + key + "'",
                       file);
    return document[key];
}

} // namespace headroom

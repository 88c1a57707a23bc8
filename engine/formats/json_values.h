#pragma once

#include "engine/formats/stated_values.h"
#include "engine/text/json.h"

#include <cmath>

// The values in label files, in the forms that tools write them.

namespace headroom {

/// Null if `object` has no such key, or is no object.
inline const Json& member(const Json& object, std::string_view key)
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

inline bool flagOf(const Json& object, const char* key)
{
    const Json& value = member(object, key);
    return value == true || numberOf(value) == 1;
}

/// Adds the members of an object. A list or an object among them is kept as its text.
inline void addAttributes(const Json& object, Attributes& attributes)
{
    for (auto item = object.begin(); object.is_object() && item != object.end(); ++item) {
        if (item->is_boolean())
            attributes[item.key()] = item->get<bool>();
        else if (item->is_number())
            attributes[item.key()] = item->get<double>();
        else if (!item->empty())
            attributes[item.key()] = textOf(*item);
    }
}

/// From an object with those two keys.
inline Point pointOf(const Json& object, const char* x = "x", const char* y = "y")
{
    return {numberOf(member(object, x)), numberOf(member(object, y))};
}

/// From a list of [x, y], or of objects with those keys.
inline Polygon pointsOf(const Json& list)
{
    Polygon points;
    for (const Json& point : list)
        points.push_back(point.is_object() ? pointOf(point)
                                           : Point{numberOf(point.at(0)), numberOf(point.at(1))});
    return points;
}

inline std::optional<Size> sizeIn(const Json& object, const char* width = "width",
                                  const char* height = "height")
{
    return statedSize(numberOf(member(object, width)), numberOf(member(object, height)));
}

/// From an object with the keys "left", "top", "width" and "height".
inline Box boxByKeys(const Json& object)
{
    const auto [left, top] = pointOf(object, "left", "top");
    const auto [width, height] = pointOf(object, "width", "height");
    return boxInOrder({left, top, width, height}, "xywh");
}

/// Calls `read` with each of an image's objects. One that it cannot make sense of costs only
/// itself.
void forEachObject(const Json& objects, ParsedImage& image, const auto& read)
{
    for (const Json& object : objects) {
        try {
            read(object);
        } catch (const Json::exception& exception) {
            image.leaveOut(std::format("a damaged shape ({})", describe(exception)));
        } catch (const Error& error) {
            image.leaveOut(std::format("a damaged shape ({})", error.cause()));
        }
    }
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

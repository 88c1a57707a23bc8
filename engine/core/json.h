#pragma once

#include "engine/core/error.h"

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

template <>
struct nlohmann::adl_serializer<headroom::Path> {
    template <typename Json>
    static void to_json(Json& json, const headroom::Path& path)
    {
        json = headroom::toUtf8(path);
    }

    template <typename Json>
    static void from_json(const Json& json, headroom::Path& path)
    {
        path = headroom::pathFromUtf8(json.template get<std::string>());
    }
};

namespace headroom {

using Json = nlohmann::json;

/// Parses `text`; a syntax error is reported against `file`.
Json parseJson(std::string_view text, const Path& file);
/// Also takes NaN and Infinity, as null.
Json readJson(const Path& file);

/// Serialises on one line, or indented. Bytes that are not UTF-8 become U+FFFD.
std::string toText(const Json& json, int indent = -1);

/// The library's message without its error code.
std::string describe(const Json::exception& exception);

/// Runs `read`, and reports a missing key or a wrong type as damage to `file`.
template <typename Function>
auto readingJson(const Path& file, Function read)
{
    try {
        return read();
    } catch (const Json::exception& exception) {
        throw badInput("this file does not hold what it should (" + describe(exception) + ")",
                       file);
    }
}

} // namespace headroom

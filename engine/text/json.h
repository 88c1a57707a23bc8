#pragma once

#include "engine/core/error.h"

#include <nlohmann/json.hpp>

#include <functional>
#include <optional>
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

/// An empty optional is null.
template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
    static void to_json(nlohmann::json& json, const std::optional<Value>& value)
    {
        json = value ? nlohmann::json(*value) : nlohmann::json();
    }

    static void from_json(const nlohmann::json& json, std::optional<Value>& value)
    {
        value = json.is_null() ? std::nullopt : std::optional(json.get<Value>());
    }
};

namespace headroom {

using Json = nlohmann::json;

/// Parses `text`. A syntax error, or nesting deeper than 200, is reported against `file`.
Json parseJson(std::string_view text, const Path& file);
/// Also takes NaN and Infinity, as null.
Json readJson(const Path& file, const std::string& legacyEncoding = {});

/// For files too large to hold as a tree. Hands over each object of the top-level list, with an
/// empty key, or of the lists in the top-level object. Returns the document without them.
Json readJsonItems(const Path& file, const std::string& legacyEncoding,
                   const std::function<void(const std::string& key, const Json& item)>& take);

/// Serialises on one line, or indented. Bytes that are not UTF-8 become U+FFFD.
std::string toText(const Json& json, int indent = -1);

/// The same with all else escaped, for Python tools that open files in the system's code page.
std::string toAscii(const Json& json, int indent = -1);

/// The library's message without its error code.
std::string describe(const Json::exception& exception);

/// Runs `read`, and reports a missing key or a wrong type as damage to `file`.
template <typename Function>
auto readingJson(const Path& file, Function read)
{
    try {
        return read();
    } catch (const Json::exception& exception) {
        throw badInput("this file does not have the expected JSON structure (" +
                           describe(exception) + ")",
                       file);
    }
}

} // namespace headroom

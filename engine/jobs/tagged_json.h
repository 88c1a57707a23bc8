#pragma once

#include "engine/text/json.h"

#include <optional>
#include <type_traits>
#include <variant>

// A variant as a JSON object in which `tag` holds the `name` of the alternative.
namespace headroom {

template <typename Variant>
Json toTagged(const Variant& variant, const char* tag)
{
    return std::visit(
        [tag]<typename Alternative>(const Alternative& value) {
            Json json = Json::object();
            if constexpr (!std::is_empty_v<Alternative>)
                json = value;
            json[tag] = Alternative::name;
            return json;
        },
        variant);
}

/// Empty if no alternative has that name.
template <typename Variant, std::size_t Index = 0>
std::optional<Variant> fromTagged(const Json& json, const char* tag)
{
    if constexpr (Index == std::variant_size_v<Variant>) {
        return std::nullopt;
    } else {
        using Alternative = std::variant_alternative_t<Index, Variant>;
        if (json.at(tag).get<std::string>() != Alternative::name)
            return fromTagged<Variant, Index + 1>(json, tag);
        if constexpr (std::is_empty_v<Alternative>)
            return Alternative{};
        else
            return json.get<Alternative>();
    }
}

} // namespace headroom

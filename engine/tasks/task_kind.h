#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace headroom {

/// What a model finds of each object, besides its box and its class, or else the class of each
/// pixel.
enum class TaskKind { Boxes, Masks, Keypoints, Oriented, Semantic };

/// As users and files spell them, in the same order.
inline constexpr std::array<std::string_view, 5> taskNames{"boxes", "masks", "keypoints",
                                                           "oriented", "semantic"};

inline std::string nameOf(TaskKind task)
{
    return std::string(taskNames.at(static_cast<std::size_t>(task)));
}

inline std::optional<TaskKind> taskNamed(std::string_view name)
{
    const auto index = std::ranges::find(taskNames, name) - taskNames.begin();
    return index < std::ssize(taskNames) ? std::optional(static_cast<TaskKind>(index))
                                         : std::nullopt;
}

} // namespace headroom

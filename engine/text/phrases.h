#pragma once

#include <format>
#include <string>
#include <string_view>
#include <vector>

namespace headroom {

inline std::string join(const std::vector<std::string>& pieces, std::string_view separator)
{
    std::string text;
    for (std::size_t index = 0; index < pieces.size(); ++index)
        text.append(index == 0 ? "" : separator).append(pieces[index]);
    return text;
}

inline bool contains(std::string_view text, std::string_view part)
{
    return text.find(part) != std::string_view::npos;
}

/// "1 image", "2 images". Give `plural` where adding an s is wrong.
inline std::string counted(std::size_t count, std::string_view singular,
                           std::string_view plural = {})
{
    if (count == 1)
        return std::format("1 {}", singular);
    return plural.empty() ? std::format("{} {}s", count, singular)
                          : std::format("{} {}", count, plural);
}

} // namespace headroom

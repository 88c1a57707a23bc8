#pragma once

#include <algorithm>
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

/// "a, b and c", or "a, b, c and 4 more" where there are more than `most`.
inline std::string listed(std::vector<std::string> items, std::size_t most = 3)
{
    if (items.size() < 2)
        return join(items, "");
    const std::size_t named = std::min(most, items.size() - 1);
    const std::string last =
        items.size() > most + 1 ? std::format("{} more", items.size() - most) : items.back();
    items.resize(named);
    return join(items, ", ") + " and " + last;
}

} // namespace headroom

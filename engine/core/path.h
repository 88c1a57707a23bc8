#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace headroom {

namespace fs = std::filesystem;
using Path = fs::path;

/// Every `std::string` in Headroom is UTF-8, whatever the system's code page. Separators are `/`.
inline std::string toUtf8(const Path& path)
{
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

inline Path pathFromUtf8(std::string_view text)
{
    return std::u8string(text.begin(), text.end());
}

/// An absolute path without `.`, `..` or a trailing separator. Links are not followed.
inline Path absolutePath(const Path& path)
{
    const Path normal = (path.empty() ? fs::current_path() : fs::absolute(path)).lexically_normal();
    return normal.has_filename() ? normal : normal.parent_path();
}

inline bool isInside(const Path& path, const Path& folder)
{
    const Path relative = path.lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

} // namespace headroom

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace headroom {

/// What a picture is known by, wherever its file lies and whatever that is called.
struct Fingerprint {
    static constexpr std::size_t side = 16;
    using Thumbnail = std::array<std::uint8_t, side * side>;

    std::string digest;       ///< The MD5 of its file, in hexadecimal.
    std::uint64_t pixels = 0; ///< A hash of what the file decodes to, or 0 if that is not known.
    Thumbnail grey{};         ///< Upright. Resizing and recompression hardly change it.

    /// True also for another file of the same picture, such as one whose tags were edited.
    bool isSamePicture(const Fingerprint& other) const
    {
        return digest == other.digest || (pixels != 0 && pixels == other.pixels);
    }

    /// The form that projects and runs store.
    std::string encoded() const;
    /// Empty for any other text.
    static std::optional<Fingerprint> decoded(const std::string& text);

    bool operator==(const Fingerprint&) const = default;
};

} // namespace headroom

#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace cv {
class Mat;
}

namespace headroom {

/// What is left of a picture at 16 by 16 in grey, which resizing and recompression hardly change.
struct Fingerprint {
    static constexpr int side = 16;

    std::array<std::uint8_t, std::size_t{side} * side> grey{};
    std::uint64_t signs = 0; ///< Of its 64 lowest frequencies.

    static Fingerprint of(const cv::Mat& rgb);

    /// Whether the two correlate closely, so that brightness and contrast do not matter.
    bool resembles(const Fingerprint& other) const;
};

/// For each print, the index of the first that a chain of resemblances leads to. Takes time in
/// step with their number, since only those that share a quarter of their signs are compared.
std::vector<std::size_t> groupByResemblance(const std::vector<const Fingerprint*>& prints);

} // namespace headroom

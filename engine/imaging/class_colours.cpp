#include "engine/imaging/class_colours.h"

#include <opencv2/imgproc.hpp>

#include <array>

namespace headroom {
namespace {

constexpr std::array<std::uint32_t, 7> okabeIto{0xE69F00, 0x56B4E9, 0x009E73, 0xF0E442,
                                                0xCC79A7, 0xD55E00, 0x0072B2};

struct Swatch {
    std::uint32_t colour = 0;
    cv::Vec3f lab;
    double distance = HUGE_VAL; ///< To the nearest that has been taken.

    static Swatch of(std::uint32_t colour)
    {
        const cv::Vec3f rgb =
            cv::Vec3b(static_cast<uchar>(colour >> 16U), static_cast<uchar>(colour >> 8U),
                      static_cast<uchar>(colour));
        cv::Mat3f pixel(1, 1, rgb / 255);
        cv::cvtColor(pixel, pixel, cv::COLOR_RGB2Lab);
        return {colour, pixel(0, 0)};
    }
};

std::vector<std::uint32_t> distinctColours()
{
    constexpr std::uint32_t levels = 6;
    std::vector<Swatch> left;
    left.reserve(std::size_t{levels} * levels * levels);
    for (std::uint32_t index = 0; index < levels * levels * levels; ++index)
        left.push_back(Swatch::of(0x33 * (index / levels / levels * 0x10000 +
                                          index / levels % levels * 0x100 + index % levels)));
    // The darkest and the lightest would not show on a photo, or on the window.
    std::erase_if(left, [](const Swatch& one) { return one.lab[0] < 35 || one.lab[0] > 90; });

    std::vector<std::uint32_t> taken;
    while (taken.size() < left.size()) {
        const Swatch next = taken.size() < okabeIto.size()
                                ? Swatch::of(okabeIto.at(taken.size()))
                                : std::ranges::max(left, {}, &Swatch::distance);
        taken.push_back(next.colour);
        for (Swatch& other : left)
            other.distance = std::min(other.distance, cv::norm(other.lab - next.lab));
    }
    return taken;
}

} // namespace

std::uint32_t classColour(int label)
{
    static const std::vector palette = distinctColours();
    return palette.at(static_cast<std::size_t>(label) % palette.size());
}

} // namespace headroom

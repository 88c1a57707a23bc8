#include "engine/imaging/fingerprint.h"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <bit>
#include <numeric>
#include <ranges>
#include <unordered_map>

namespace headroom {

namespace {

constexpr double leastCorrelation = 0.99;
constexpr int mostOtherSigns = 12;
constexpr std::size_t mostComparisonsPerBucket = 32;

bool areClose(std::uint64_t signs, std::uint64_t otherSigns)
{
    return std::popcount(signs ^ otherSigns) <= mostOtherSigns;
}

} // namespace

Fingerprint Fingerprint::of(const cv::Mat& rgb)
{
    Fingerprint print;
    cv::Mat small;
    cv::resize(rgb, small, {side, side}, 0, 0, cv::INTER_AREA);
    const cv::Mat grey(side, side, CV_8U, print.grey.data());
    cv::cvtColor(small, grey, cv::COLOR_RGB2GRAY);

    cv::Mat_<float> spectrum = grey;
    cv::dct(spectrum, spectrum);
    for (const float amplitude : spectrum({0, 0, 8, 8}))
        print.signs = print.signs * 2 + (amplitude > 0.5F ? 1 : 0);
    return print;
}

bool Fingerprint::resembles(const Fingerprint& other) const
{
    if (grey == other.grey)
        return true;
    if (!areClose(signs, other.signs))
        return false;
    const auto covariance = [](const auto& a, const auto& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0) -
               std::accumulate(a.begin(), a.end(), 0.0) * std::accumulate(b.begin(), b.end(), 0) /
                   (side * side);
    };
    return covariance(grey, other.grey) >
           leastCorrelation *
               std::sqrt(covariance(grey, grey) * covariance(other.grey, other.grey));
}

std::vector<std::size_t> groupByResemblance(const std::vector<const Fingerprint*>& prints)
{
    std::vector<std::size_t> leaders(prints.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leaderOf = [&leaders](std::size_t index) {
        while (leaders[index] != index)
            index = leaders[index] = leaders[leaders[index]];
        return index;
    };

    // Rows of the spectrum, and then its columns.
    for (const std::uint64_t quarter :
         {0xFFFF000000000000ULL, 0x0000FFFF00000000ULL, 0x00000000FFFF0000ULL,
          0x000000000000FFFFULL, 0xC0C0C0C0C0C0C0C0ULL, 0x3030303030303030ULL,
          0x0C0C0C0C0C0C0C0CULL, 0x0303030303030303ULL}) {
        // A bucket holds the signs too, which rule out most pairs without a look at the prints.
        std::unordered_map<std::uint64_t, std::vector<std::pair<std::size_t, std::uint64_t>>>
            buckets;
        for (std::size_t index = 0; index < prints.size(); ++index) {
            const std::uint64_t signs = prints[index]->signs;
            auto& bucket = buckets[signs & quarter];
            for (const auto& [earlier, itsSigns] :
                 bucket | std::views::reverse | std::views::take(mostComparisonsPerBucket)) {
                if (!areClose(signs, itsSigns))
                    continue;
                const auto [first, last] = std::minmax({leaderOf(earlier), leaderOf(index)});
                if (first != last && prints[index]->resembles(*prints[earlier]))
                    leaders[last] = first;
            }
            bucket.emplace_back(index, signs);
        }
    }
    for (std::size_t index = 0; index < leaders.size(); ++index)
        leaders[index] = leaderOf(index);
    return leaders;
}

} // namespace headroom

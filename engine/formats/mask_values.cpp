#include "engine/formats/mask_values.h"

#include "engine/core/error.h"
#include "engine/imaging/image_file.h"
#include "engine/text/text.h"

#include <opencv2/imgproc.hpp>

#include <ranges>
#include <set>
#include <span>
#include <utility>

namespace headroom {
namespace {

constexpr std::size_t mostInstances = 65'535;
constexpr std::int64_t mostStrayPixels = 4;

/// Soft edges give a black and white picture many values, and VOC's colour for "void" is no object.
bool isMostOfTheBorder(const cv::Mat& pixels)
{
    const int inside =
        pixels.rows > 2 && pixels.cols > 2
            ? cv::countNonZero(pixels(cv::Rect(1, 1, pixels.cols - 2, pixels.rows - 2)))
            : 0;
    return cv::countNonZero(pixels) - inside > 0.9 * 2 * (pixels.rows + pixels.cols - 2);
}

/// Whether it is a thin line along the regions of other values, as VOC's "void" is.
bool isOutline(const cv::Mat& pixels, const cv::Mat& numbers)
{
    cv::Mat grown;
    cv::dilate((numbers != 0) & ~pixels, grown, cv::Mat::ones(11, 11, CV_8U));
    return cv::countNonZero(grown & pixels) > 0.8 * cv::countNonZero(pixels);
}

/// The regions of one value that are no mere crumbs of its largest.
int piecesOf(const cv::Mat& pixels)
{
    cv::Mat labels;
    cv::Mat statistics;
    cv::Mat centres;
    const int count = cv::connectedComponentsWithStats(pixels, labels, statistics, centres);
    const cv::Mat areas = statistics.col(cv::CC_STAT_AREA).rowRange(1, count).clone();
    return count > 1 ? cv::countNonZero(areas * 10 > cv::norm(areas, cv::NORM_INF)) : 0;
}

} // namespace

bool hasColour(const Samples& samples)
{
    std::vector<cv::Mat> channels;
    cv::split(samples.values, channels);
    return channels.size() >= 3 && samples.values.depth() == CV_8U &&
           (cv::norm(channels[0], channels[1]) > 0 || cv::norm(channels[0], channels[2]) > 0);
}

cv::Mat numbersIn(const Samples& samples)
{
    std::vector<cv::Mat> channels;
    cv::split(samples.values, channels);
    cv::Mat numbers;
    channels.front().convertTo(numbers, CV_32S);
    const bool coloured = hasColour(samples);
    if (coloured) {
        cv::addWeighted(numbers, 1, channels[1], 0x100, 0, numbers, CV_32S);
        cv::addWeighted(numbers, 1, channels[2], 0x10000, 0, numbers, CV_32S);
    }
    if (samples.opaque() > 0 && cv::countNonZero(channels.back() == 0) > 0) {
        // On a transparent ground, black is paint like any other.
        numbers.setTo(coloured ? 0x010101 : 0xFF, numbers == 0);
        numbers.setTo(0, channels.back() == 0);
    }
    return numbers;
}

std::map<int, RunLengths> regionsOf(const cv::Mat& numbers, const Path& file)
{
    const cv::Mat columns = numbers.t();
    const std::span<const int> values(columns.ptr<int>(), columns.total());
    std::map<int, RunLengthsBuilder> builders;
    for (auto start = values.begin(), end = start; start != values.end(); start = end) {
        end = std::find_if(start, values.end(),
                           [value = *start](int other) { return other != value; });
        if (*start != 0)
            builders.try_emplace(*start, sizeOf(numbers))
                .first->second.add(start - values.begin(), end - start);
        if (builders.size() > mostInstances)
            throw badInput(
                std::format("this picture has over {} different values, so it is no mask",
                            mostInstances),
                file);
    }
    std::map<int, RunLengths> regions;
    for (auto& [value, builder] : builders)
        regions.emplace(value, builder.finish());
    return regions;
}

cv::Mat cleanNumbersIn(const Path& file)
{
    constexpr int white = 255;
    constexpr std::size_t fewestSoftValues = 8;
    cv::Mat numbers = numbersIn(decodeSamples(readImageBytes(file), file));
    if (isJpegName(file))
        cv::Mat((numbers & white) > white / 2.0).convertTo(numbers, CV_32S);
    numbers.setTo(0, numbers == vocVoidColour);
    if (const cv::Mat isWhite = numbers == 0xFFFFFF; isMostOfTheBorder(isWhite))
        numbers.setTo(0, isWhite);
    const std::map<int, RunLengths> regions = regionsOf(numbers, file);
    if (regions.empty() || regions.rbegin()->first != white)
        return numbers;
    if (regions.size() == 1 || (regions.size() >= fewestSoftValues &&
                                2 * regions.at(white).area() > cv::countNonZero(numbers))) {
        const cv::Mat bright = numbers > white / 2.0;
        const bool isInverted = isMostOfTheBorder(bright) && cv::countNonZero(~bright) > 0;
        cv::Mat(isInverted ? cv::Mat(~bright) : bright).convertTo(numbers, CV_32S);
    } else if (regions.size() < white && isOutline(numbers == white, numbers)) {
        numbers.setTo(0, numbers == white);
    }
    return numbers;
}

MaskValues meaningOfValues(const std::vector<MaskPicture>& masks)
{
    constexpr std::size_t mostPictures = 20;
    constexpr std::size_t mostClasses = 32;
    std::size_t pictures = 0;
    std::size_t withGaps = 0;
    std::size_t values = 0;
    std::size_t scattered = 0;
    std::set<int> all;
    for (const MaskPicture& mask : masks | std::views::take(std::size_t{mostPictures})) {
        const cv::Mat numbers =
            looksLikeMask(mask.file) ? cleanNumbersIn(mask.file) : cv::Mat::zeros(1, 1, CV_32S);
        std::map<int, RunLengths> regions = regionsOf(numbers, mask.file);
        std::erase_if(regions,
                      [](const auto& region) { return region.second.area() <= mostStrayPixels; });
        if (regions.size() > mostClasses ||
            contains(caseFolded(toUtf8(mask.file.parent_path().filename() / mask.file.stem())),
                     "inst"))
            return MaskValues::Objects;
        for (const int value : regions | std::views::keys) {
            all.insert(value);
            scattered += piecesOf(numbers == value) > 1 ? 1 : 0;
        }
        pictures += regions.empty() ? 0 : 1;
        values += regions.size();
        withGaps += !regions.empty() && std::cmp_greater(regions.rbegin()->first, regions.size()) &&
                            regions.rbegin()->first < 100
                        ? 1
                        : 0;
    }
    if (all.size() == 1)
        return MaskValues::OneValue;
    // The number of objects varies from picture to picture.
    const bool areAlwaysTheSame = values == pictures * all.size();
    return all.size() <= mostClasses &&
                   (3 * scattered > values ||
                    (pictures >= 5 && (3 * withGaps > pictures || areAlwaysTheSame)))
               ? MaskValues::Classes
               : MaskValues::Objects;
}

} // namespace headroom

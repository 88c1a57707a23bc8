#include "engine/loader/mirror_classes.h"

#include "engine/core/random.h"
#include "engine/loader/image_cache.h"
#include "engine/system/parallel.h"

#include <opencv2/imgproc.hpp>

#include <numbers>
#include <span>

namespace headroom {
namespace {

constexpr int patchSide = 32;
constexpr int cellsPerSide = 6;
constexpr int orientations = 8;

struct Specimens {
    std::vector<ClassId> classes;
    std::vector<cv::Mat> patches; ///< Black where the image could not be read.
};

/// For each image, its objects' boxes and their rows.
using Choice = std::vector<std::pair<const Image*, std::vector<std::pair<Box, int>>>>;

Choice choose(const Dataset& dataset, std::vector<ClassId>& classes)
{
    constexpr int mostPerImageAndClass = 6;
    const auto mostPerClass =
        static_cast<int>(std::clamp<std::size_t>(3000 / dataset.classes.size(), 8, 60));
    const std::vector<const Image*> images = dataset.labelledImages(Split::Train);
    Choice choice;
    std::map<ClassId, int> taken;
    for (const std::size_t index : Random{0}.permutation(images.size())) {
        std::vector<std::pair<Box, int>> own;
        std::map<ClassId, int> takenHere;
        for (const Annotation& object : images[index]->annotations) {
            if (object.crowd || std::min(object.shape.box.width, object.shape.box.height) < 4 ||
                taken[object.classId] == mostPerClass ||
                ++takenHere[object.classId] > mostPerImageAndClass)
                continue;
            ++taken[object.classId];
            own.emplace_back(object.shape.box, static_cast<int>(classes.size()));
            classes.push_back(object.classId);
        }
        if (!own.empty())
            choice.emplace_back(images[index], std::move(own));
    }
    return choice;
}

/// A histogram of oriented gradients. It takes each pixel's strongest channel and no
/// sign, so an object's colour and its ground's hardly matter.
cv::Mat shapeOf(const cv::Mat& patch)
{
    cv::Mat_<cv::Vec3f> alongX;
    cv::Mat_<cv::Vec3f> alongY;
    cv::Sobel(patch, alongX, CV_32F, 1, 0);
    cv::Sobel(patch, alongY, CV_32F, 0, 1);
    cv::Mat_<cv::Vec<float, orientations>> edges(patch.size(), {});
    for (int pixel = 0; pixel < patchSide * patchSide; ++pixel) {
        cv::Vec2f gradient;
        for (int channel = 0; channel < 3; ++channel) {
            if (const cv::Vec2f own(alongX(pixel)[channel], alongY(pixel)[channel]);
                own.dot(own) > gradient.dot(gradient))
                gradient = own;
        }
        const double bin =
            (std::atan2(gradient[1], gradient[0]) / std::numbers::pi + 1) * orientations;
        const double beyond = bin - std::floor(bin);
        const auto lower = static_cast<int>(bin);
        edges(pixel)[lower % orientations] += static_cast<float>(cv::norm(gradient) * (1 - beyond));
        edges(pixel)[(lower + 1) % orientations] += static_cast<float>(cv::norm(gradient) * beyond);
    }
    cv::Mat cells;
    cv::GaussianBlur(edges, cells, {}, 2);
    cv::Mat descriptor;
    for (int channel = 0; channel < orientations; ++channel) {
        cv::Mat plane;
        cv::extractChannel(cells, plane, channel);
        cv::resize(plane, plane, {cellsPerSide, cellsPerSide}, 0, 0, cv::INTER_AREA);
        descriptor.push_back(plane);
    }
    cv::sqrt(descriptor, descriptor);
    return descriptor - cv::mean(descriptor);
}

/// Where it is lighter or redder, say, than on average. That tells apart what has the same edges.
cv::Mat coloursOf(const cv::Mat& patch)
{
    cv::Mat colours;
    resized(patch, {8, 8}).convertTo(colours, CV_32FC3);
    return colours - cv::mean(colours);
}

/// A row of length 1 for each.
cv::Mat descriptorsOf(const Specimens& specimens, cv::Mat (*descriptorOf)(const cv::Mat&),
                      bool mirrored)
{
    cv::Mat rows;
    for (const cv::Mat& patch : specimens.patches) {
        cv::Mat seen = patch.clone();
        if (mirrored)
            cv::flip(patch, seen, 1);
        cv::Mat row = descriptorOf(seen).reshape(1, 1);
        cv::normalize(row, row);
        rows.push_back(row);
    }
    return rows;
}

void cutOut(const Image& image, std::span<const std::pair<Box, int>> objects,
            const PixelMapping& mapping, Specimens& specimens)
{
    double shortest = HUGE_VAL;
    for (const auto& [box, row] : objects)
        shortest = std::min({shortest, box.width, box.height});
    int divisor = 1;
    while (divisor < 8 && shortest >= 2 * divisor * patchSide)
        divisor *= 2;
    const cv::Mat rgb = readShrunk(image.file, divisor, mapping).rgb;

    for (const auto& [box, row] : objects) {
        // With a margin, so that an outline which touches the box shows.
        const Box inRgb = Transform::resizing(image.size, sizeOf(rgb))(box);
        const cv::Rect window =
            cv::Rect(cv::Rect2d(inRgb.x - inRgb.width / 10, inRgb.y - inRgb.height / 10,
                                inRgb.width * 1.2, inRgb.height * 1.2)) &
            cv::Rect({}, rgb.size());
        if (!window.empty())
            specimens.patches[static_cast<std::size_t>(row)] =
                resized(rgb(window).clone(), {patchSide, patchSide});
    }
}

Specimens specimensOf(const Dataset& dataset, const Monitor& monitor)
{
    // Larger images are decoded one at a time, so that many cores do not take many gigabytes.
    constexpr std::int64_t mostPixelsInParallel = 25'000'000;
    Specimens specimens;
    const Choice choice = choose(dataset, specimens.classes);
    specimens.patches.assign(specimens.classes.size(),
                             cv::Mat(patchSide, patchSide, CV_8UC3, cv::Scalar()));
    std::mutex large;
    forEachInParallel(choice.size(), "Checking for classes that mirror each other", monitor,
                      [&](std::size_t index) {
                          const Image& image = *choice[index].first;
                          std::unique_lock alone(large, std::defer_lock);
                          if (image.size.pixels() > mostPixelsInParallel)
                              alone.lock();
                          // The run reports an image that cannot be read.
                          problemWith(image, [&] {
                              cutOut(image, choice[index].second, dataset.mapping, specimens);
                          });
                      });
    return specimens;
}

using Tally = std::map<std::pair<ClassId, ClassId>, int>;

/// How often the other specimen that is nearest to a query of one class is of another.
Tally neighboursOf(const cv::Mat& queries, const cv::Mat& descriptors, const Specimens& specimens)
{
    Tally tally;
    for (int row = 0; row < queries.rows; ++row) {
        cv::Mat_<float> similarities;
        cv::gemm(queries.row(row), descriptors, 1, {}, 0, similarities, cv::GEMM_2_T);
        similarities(row) = 0;
        if (const auto nearest = std::ranges::max_element(similarities.begin(), similarities.end());
            *nearest > 0)
            ++tally[{specimens.classes[static_cast<std::size_t>(row)],
                     specimens.classes[static_cast<std::size_t>(nearest - similarities.begin())]}];
    }
    return tally;
}

std::optional<std::pair<ClassId, ClassId>> mirrorPairBy(cv::Mat (*descriptorOf)(const cv::Mat&),
                                                        const Specimens& specimens)
{
    const cv::Mat descriptors = descriptorsOf(specimens, descriptorOf, /*mirrored=*/false);
    Tally plain = neighboursOf(descriptors, descriptors, specimens);
    Tally mirrored = neighboursOf(descriptorsOf(specimens, descriptorOf, /*mirrored=*/true),
                                  descriptors, specimens);

    // Flipping wrongly spoils two classes, and not flipping costs little, so the bar is low.
    constexpr double leastShare = 0.25;
    constexpr double leastDeviations = 2.5;
    for (const auto& [pair, count] : Tally(mirrored)) {
        const std::pair back(pair.second, pair.first);
        const int before = plain[pair] + plain[back];
        const int after = count + mirrored[back];
        const auto objects = std::ranges::count(specimens.classes, pair.first) +
                             std::ranges::count(specimens.classes, pair.second);
        if (pair.first < pair.second && count > plain[pair] && mirrored[back] > plain[back] &&
            after - before >= std::max(leastShare * static_cast<double>(objects),
                                       leastDeviations * std::sqrt(after + before)))
            return pair;
    }
    return std::nullopt;
}

} // namespace

std::optional<std::pair<ClassId, ClassId>> findMirrorClasses(const Dataset& dataset,
                                                             const Monitor& monitor)
{
    if (dataset.classes.size() < 2)
        return std::nullopt;
    const Specimens specimens = specimensOf(dataset, monitor);
    const auto byShape = mirrorPairBy(shapeOf, specimens);
    return byShape ? byShape : mirrorPairBy(coloursOf, specimens);
}

} // namespace headroom

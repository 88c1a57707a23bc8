#include "engine/planning/workload.h"

#include "engine/dataset/tiling.h"
#include "engine/imaging/image_memory.h"
#include "engine/loader/sampler.h"

#include <algorithm>
#include <set>

namespace headroom {
namespace {

using Images = std::vector<const Image*>;

Bytes mostDecodingBytes(Images images)
{
    // The largest few, and a spread of the rest in case those are encoded in a costlier way.
    constexpr std::size_t few = 32;
    std::ranges::stable_sort(images, std::greater(),
                             [](const Image* image) { return image->size.pixels(); });
    Bytes most = 0;
    for (std::size_t rank = 0; rank < images.size();
         rank += rank < few ? 1 : 1 + images.size() / few)
        most = std::max(most, decodingBytes(images[rank]->file, images[rank]->size));
    return most;
}

Bytes bytesOf(const Dataset& dataset)
{
    // A path keeps each of its components a second time.
    constexpr std::size_t perPath = 500;
    std::size_t bytes = 0;
    for (const Image& image : dataset.images) {
        bytes += sizeof(Image) + perPath + image.annotations.size() * sizeof(Annotation);
        for (const Annotation& annotation : image.annotations) {
            bytes += annotation.parts.keypoints.size() * sizeof(Keypoint);
            for (const Polygon& polygon : annotation.parts.polygons)
                bytes += 2 * sizeof(Polygon) + polygon.size() * sizeof(Point);
        }
    }
    return static_cast<Bytes>(bytes);
}

/// The scorer keeps 100 detections per image and class, of the 1,000 that a pass gives at most.
Bytes scoringBytes(std::int64_t images, std::int64_t passes, std::int64_t classes)
{
    constexpr Bytes perDetection = 56 + 56; // Its record, and the copy that is ranked.
    return perDetection * std::min(100 * classes * images, 1000 * passes);
}

Workload::Validation validationOf(const Images& images, const Settings& settings)
{
    Workload::Validation validation;
    std::set<std::pair<int, int>> shapes;
    for (const Image* image : images) {
        const Size input = aligned(settings.view().inputFor(image->size), inputAlignment);
        const std::int64_t passes =
            settings.tile > 0 ? std::ssize(tilesOf(image->size, settings.tile)) : 1;
        validation.passes += passes;
        validation.pixels += passes * input.pixels();
        validation.decodedPixels += image->size.pixels();
        validation.mostPixels = std::max(validation.mostPixels, input.pixels());
        shapes.emplace(input.width, input.height);
    }
    validation.shapes = std::ssize(shapes);
    return validation;
}

} // namespace

Workload workloadOf(const Dataset& dataset, const Settings& settings)
{
    const Sampler sampler(dataset, settings);
    const Schedule& schedule = sampler.schedule();
    const Images train = dataset.labelledImages(Split::Train);
    const Images val = dataset.validationImages();
    Workload work{.canvas = sampler.canvas(),
                  .canvases = std::ssize(sampler.canvases()),
                  .steps = schedule.totalSteps(),
                  .validation = validationOf(val, settings)};
    work.validation.count =
        1 + schedule.epochsDone(schedule.totalSamples() - settings.batch) / settings.validateEvery;
    work.labels = bytesOf(dataset) + scoringBytes(std::ssize(val), work.validation.passes,
                                                  std::ssize(dataset.classes));

    Bytes decoded = 0;
    for (const Image* image : train) {
        decoded += rgbBytes(image->size);
        work.mostObjects = std::max(work.mostObjects,
                                    (settings.mosaic > 0 ? 4 : 1) * std::ssize(image->annotations));
    }
    const Bytes average = decoded / std::ssize(train);
    work.decodedPixels = static_cast<double>(average) / 3;
    if (settings.tile > 0) {
        work.cacheUnit = average;
        work.cacheable = std::min(decoded, schedule.totalSamples() * average);
    } else {
        work.decodedPixels *= 1 + 3 * 0.75 * settings.mosaic;
    }

    const Bytes enlarged =
        rgbBytes(scaled(work.canvas, settings.tile > 0 ? 1 : 1 + settings.scale));
    work.loading = std::max(mostDecodingBytes(train) + enlarged,
                            mostDecodingBytes(val) + 3 * work.validation.mostPixels);
    return work;
}

} // namespace headroom

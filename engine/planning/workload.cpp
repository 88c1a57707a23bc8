#include "engine/planning/workload.h"

#include "engine/geometry/tiling.h"
#include "engine/imaging/image_memory.h"
#include "engine/loader/sampler.h"
#include "engine/metrics/coco_evaluator.h"
#include "engine/postprocessing/label_maps.h"
#include "engine/postprocessing/tile_merging.h"
#include "engine/text/text.h"

#include <algorithm>
#include <cmath>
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

/// A profile has the time for a JPEG's pixel. Formats that compress without loss take longer.
double pixelsToDecode(const Image& image)
{
    constexpr double slowness = 4;
    static const std::set<std::string> slow{".png", ".tif", ".tiff", ".webp"};
    return static_cast<double>(image.size.pixels()) *
           (slow.contains(caseFolded(toUtf8(image.file.extension()))) ? slowness : 1);
}

/// Of its parts, without the bitmap that its copies share.
Bytes bytesOf(const Shape& shape)
{
    std::size_t bytes = shape.isPlainBox() ? 0 : sizeof(ShapeParts) + 32;
    bytes += shape.keypoints().size() * sizeof(Keypoint);
    for (const Polygon& polygon : shape.mask().polygons())
        bytes += 2 * sizeof(Polygon) + polygon.size() * sizeof(Point);
    return static_cast<Bytes>(bytes);
}

Bytes bytesOf(const Dataset& dataset)
{
    // Its path keeps each component a second time, and the loader and the checkpoint note it too.
    constexpr std::size_t perImage = 800;
    Bytes bytes = 0;
    for (const Image& image : dataset.images) {
        bytes += static_cast<Bytes>(sizeof(Image) + perImage +
                                    image.annotations.size() * sizeof(Annotation));
        for (const Annotation& annotation : image.annotations) {
            bytes += bytesOf(annotation.shape);
            if (const RunLengths* bitmap = annotation.shape.mask().bitmap())
                bytes += static_cast<Bytes>(bitmap->counts.size() * sizeof(std::int64_t));
        }
    }
    return bytes;
}

/// Of the parts of one image's targets at most.
Bytes targetBytes(const Images& images, TaskKind task)
{
    if (task == TaskKind::Boxes)
        return 0;
    const Bytes ofRectangle = bytesOf(Shape::of(RotatedBox{}));
    Bytes most = 0;
    for (const Image* image : images) {
        Bytes bytes = 0;
        for (const Annotation& annotation : image->annotations)
            bytes += task == TaskKind::Oriented ? ofRectangle : bytesOf(annotation.shape);
        most = std::max(most, bytes);
    }
    return most;
}

/// What its parts add to a detection, at a guess. A mask is an outline of about a hundred points.
Bytes bytesOfParts(TaskKind task)
{
    if (task == TaskKind::Boxes)
        return 0;
    return task == TaskKind::Masks ? 2500 : 600;
}

/// A model gives this many detections above the tail of scores for each object, at a guess.
constexpr std::int64_t detectionsPerObject = 4;

/// What the scorer keeps of each image, up to its limit per class.
Bytes scoringBytes(const Images& images, std::int64_t passes, const Dataset& dataset)
{
    constexpr Bytes perDetection = 56 + 56; // Its record, and the copy that is ranked.
    const std::size_t limit =
        DetectionLimit::of(images, dataset, boxProtocol) * dataset.classes.size();
    std::int64_t found = 1000 * passes;
    for (const Image* image : images)
        found += detectionsPerObject * std::ssize(image->annotations);
    return perDetection * std::min(static_cast<std::int64_t>(limit * images.size()), found);
}

Bytes logitBytes(std::int64_t pixels, std::size_t classes)
{
    return pixels / LogitMap::stride / LogitMap::stride *
           static_cast<Bytes>((classes + 1) * sizeof(float));
}

/// For one image: two label maps, their runs, and the logits of the tiles that wait to be blended.
Bytes labelMapBytes(const Images& images, InputView view, std::size_t classes)
{
    constexpr Bytes perPixel = 2 * sizeof(LabelMap::Label) + 4;
    constexpr std::int64_t waitingRows = 3;
    Bytes most = 0;
    for (const Image* image : images) {
        const Size input = view.padded(view.inputFor(image->size));
        const std::int64_t inputs =
            view.isTiled() ? waitingRows * std::ssize(tilesOf({image->size.width, 1}, view.side()))
                           : 1;
        most = std::max(most, perPixel * image->size.pixels() +
                                  logitBytes(inputs * input.pixels(), classes));
    }
    return most;
}

Workload::Validation validationOf(const Images& images, const Settings& settings,
                                  std::int64_t count)
{
    Workload::Validation validation{.count = count};
    std::set<std::pair<int, int>> shapes;
    for (const Image* image : images) {
        const Size input = settings.view().padded(settings.view().inputFor(image->size));
        const std::int64_t passes =
            settings.view().isTiled() ? std::ssize(tilesOf(image->size, settings.tile)) : 1;
        validation.passes += passes;
        validation.pixels += passes * input.pixels();
        validation.decodedPixels += pixelsToDecode(*image);
        validation.mostPixels = std::max(validation.mostPixels, input.pixels());
        shapes.emplace(input.width, input.height);
        const std::int64_t pieces = (settings.view().isTiled() ? passes * mostPerTile : 0) +
                                    detectionsPerObject * std::ssize(image->annotations);
        validation.detections =
            std::max(validation.detections,
                     pieces * (bytesPerPiece + bytesOfParts(settings.effectiveTask())));

        const Bytes frame = rgbBytes(
            settings.view().isTiled() ? image->size : settings.view().inputFor(image->size));
        validation.largestFrame = std::max(validation.largestFrame, frame);
        validation.cacheable += count > 1 ? frame : 0;
        validation.mostAtOnce =
            std::max(validation.mostAtOnce, settings.view().isTiled() ? passes : validation.passes);
    }
    validation.loading = mostDecodingBytes(images) + 3 * validation.mostPixels;
    validation.shapes = std::ssize(shapes);
    return validation;
}

/// The share of the images that a run is expected to read at all.
double shareSeen(const Sampler& sampler, std::int64_t images, double extraPerSample)
{
    const double draws =
        static_cast<double>(sampler.schedule().totalSamples()) / static_cast<double>(images);
    return 1 - std::max(1 - draws, 0.0) * std::exp(-draws * extraPerSample);
}

void addLoading(Workload& work, const Images& train, const Sampler& sampler,
                const Settings& settings)
{
    double decoded = 0;
    Bytes shrunk = 0;
    Bytes mostShrunk = 0;
    for (const Image* image : train) {
        const Size size = sampler.trainingSizeOf(*image);
        decoded += pixelsToDecode(*image);
        shrunk += rgbBytes(size);
        // Placing an image may halve it once more.
        mostShrunk = std::max({mostShrunk, shrinkingBytes(image->size, size), rgbBytes(size) / 4});
    }
    const bool tiles = settings.view().isTiled();
    const double extraPerSample = tiles ? 0 : 3 * 0.75 * settings.mosaic;
    const std::int64_t count = std::ssize(train);
    work.decodedPixels = decoded / static_cast<double>(count) * (1 + extraPerSample);
    work.loading = mostDecodingBytes(train) + (tiles ? rgbBytes(work.canvas) : mostShrunk);
    work.cacheUnit = shrunk / count;
    work.cacheable =
        std::llround(shareSeen(sampler, count, extraPerSample) * static_cast<double>(shrunk));
}

} // namespace

Workload workloadOf(const Dataset& dataset, const Settings& settings)
{
    const Sampler sampler(dataset, settings);
    const Schedule& schedule = sampler.schedule();
    const Images train = dataset.labelledImages(Split::Train);
    const Images val = dataset.validationImages();
    const std::int64_t validations =
        1 + schedule.validationsBy(schedule.totalSamples() - settings.batch);
    Workload work{.canvas = sampler.canvas(),
                  .canvases = std::ssize(sampler.canvases()),
                  .steps = schedule.totalSteps(),
                  .validation = validationOf(val, settings, validations)};
    std::int64_t allPixels = 0;
    for (const Size canvas : sampler.canvases())
        allPixels += canvas.pixels();
    work.meanShareOfCanvas =
        static_cast<double>(allPixels) / static_cast<double>(work.canvases * work.canvas.pixels());
    if (settings.effectiveTask() == TaskKind::Semantic) {
        work.validation.detections = labelMapBytes(val, settings.view(), dataset.classes.size());
        // Each image of a batch has its logits on the host.
        work.validation.largestFrame +=
            settings.view().isTiled()
                ? 0
                : logitBytes(work.validation.mostPixels, dataset.classes.size());
        work.target = work.canvas.pixels() * static_cast<Bytes>(sizeof(LabelMap::Label));
    } else {
        work.labels = scoringBytes(val, work.validation.passes, dataset);
        for (const Image* image : train)
            work.maxObjects = std::max(work.maxObjects, (settings.mosaic > 0 ? 4 : 1) *
                                                            std::ssize(image->annotations));
        work.target = targetBytes(train, settings.effectiveTask());
    }
    work.labels += bytesOf(dataset) + work.validation.detections;
    addLoading(work, train, sampler, settings);
    work.loading = std::max(work.loading, work.validation.loading);
    return work;
}

} // namespace headroom

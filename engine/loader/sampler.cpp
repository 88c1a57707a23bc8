#include "engine/loader/sampler.h"

#include "engine/core/error.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"
#include "engine/loader/augmentation.h"

#include <format>

namespace headroom {
namespace {

constexpr double calmShareOfRun = 0.25;

/// A run ends on samples that are closer to what prediction will see.
Settings calmed(Settings settings)
{
    settings.mosaic = 0;
    settings.scale /= 2;
    settings.colour /= 2;
    return settings;
}

Size canvasFor(const std::vector<const Image*>& images, int inputSize)
{
    Size canvas;
    for (const Image* image : images) {
        const Size size = fitted(image->size, inputSize);
        canvas = {std::max(canvas.width, size.width), std::max(canvas.height, size.height)};
    }
    return aligned(canvas, inputAlignment);
}

} // namespace

Sampler::Sampler(const Dataset& dataset, Settings settings)
    : m_dataset(dataset),
      m_settings(std::move(settings)),
      m_images(dataset.labelledImages(Split::Train)),
      m_schedule(m_settings, m_images.size()),
      m_canvas(canvasFor(m_images, m_settings.size))
{
}

const Image& Sampler::imageAt(std::int64_t position) const
{
    const std::int64_t epoch = m_schedule.epochsDone(position);
    const std::scoped_lock lock(m_orderMutex);
    if (m_orderEpoch != epoch) {
        m_order = Random{m_settings.seed, epoch}.permutation(m_images.size());
        m_orderEpoch = epoch;
    }
    return *m_images[m_order[static_cast<std::size_t>(position) % m_images.size()]];
}

Sample Sampler::sampleAt(std::int64_t position) const
{
    const Settings settings =
        m_schedule.progress(position) < 1 - calmShareOfRun ? m_settings : calmed(m_settings);
    Random random{settings.seed, m_schedule.epochsDone(position), position};
    std::vector<cv::Rect> cells{{0, 0, m_canvas.width, m_canvas.height}};
    if (random.chance(settings.mosaic))
        cells = drawMosaicCells(m_canvas, random);

    Sample sample{cv::Mat(m_canvas.height, m_canvas.width, CV_8UC3, cv::Scalar::all(paddingGrey))};
    for (const cv::Rect& cell : cells) {
        const Image& image =
            cell == cells.front() ? imageAt(position) : *m_images[random.index(m_images.size())];
        const Placement placement = drawPlacement(image.size, cell, settings, random);
        placePixels(readLabelledImage(image), placement, sample.rgb);
        placeLabels(image, m_dataset, placement, sample.target);
    }
    return sample;
}

cv::Mat readLabelledImage(const Image& image)
{
    cv::Mat rgb = readImage(image.file);
    if (sizeOf(rgb) != image.size)
        throw badInput(std::format("this image is {}x{} now, but was labelled at {}x{}", rgb.cols,
                                   rgb.rows, image.size.width, image.size.height),
                       image.file, "put the original back");
    return rgb;
}

} // namespace headroom

#include "engine/loader/sampler.h"

#include "engine/imaging/resize.h"

#include <cmath>
#include <map>
#include <set>

namespace headroom {
namespace {

constexpr double calmShareOfRun = 0.25;

// In a key, these stand where the layouts have their epoch.
constexpr std::int64_t noiseStream = -1;
constexpr std::int64_t canvasStream = -2;

/// A run ends on samples that are closer to what prediction will see.
Settings calmed(Settings settings)
{
    settings.mosaic = 0;
    settings.scale /= 2;
    settings.colour /= 2;
    settings.rotate /= 2;
    return settings;
}

std::vector<const Image*> epochOf(const Dataset& dataset, const Settings& settings)
{
    std::vector<const Image*> epoch;
    for (const Image* image : dataset.labelledImages(Split::Train)) {
        const std::int64_t tile = settings.view().inputFor(image->size).pixels();
        const std::int64_t samples =
            settings.view().isTiled() ? (image->size.pixels() + tile - 1) / tile : 1;
        epoch.insert(epoch.end(), static_cast<std::size_t>(samples), image);
    }
    return epoch;
}

/// An image counts by the inverse square root of how many images have its rarest class, as in
/// repeat factor sampling (Gupta et al., 2019). The odds are summed up as they go.
std::vector<double> partnerOddsOf(const std::vector<const Image*>& images)
{
    std::map<ClassId, std::set<const Image*>> holders;
    for (const Image* image : images) {
        for (const Annotation& object : image->annotations)
            holders[object.classId].insert(image);
    }
    std::vector<double> odds;
    double sum = 0;
    for (const Image* image : images) {
        std::size_t fewest = images.size();
        for (const Annotation& object : image->annotations)
            fewest = std::min(fewest, holders[object.classId].size());
        odds.push_back(sum += 1 / std::sqrt(fewest));
    }
    return odds;
}

Size canvasFor(const std::vector<const Image*>& images, InputView view)
{
    Size canvas;
    for (const Image* image : images) {
        const Size size = view.inputFor(image->size);
        canvas = {std::max(canvas.width, size.width), std::max(canvas.height, size.height)};
    }
    return view.padded(canvas);
}

} // namespace

Sampler::Sampler(const Dataset& dataset, Settings settings, Schedule::Point from)
    : m_dataset(dataset),
      m_settings(std::move(settings)),
      m_epoch(epochOf(dataset, m_settings)),
      m_partnerOdds(partnerOddsOf(m_epoch)),
      m_schedule(m_settings, m_epoch.size(), from),
      m_canvas(canvasFor(m_epoch, m_settings.view()))
{
}

std::vector<Size> Sampler::canvases() const
{
    std::vector<Size> sizes{m_canvas};
    if (!m_settings.isMultiScale())
        return sizes;
    for (const double share : {0.85, 0.7, 0.55}) {
        if (const Size size = m_settings.view().padded(scaled(m_canvas, share));
            size != sizes.back())
            sizes.push_back(size);
    }
    return sizes;
}

Size Sampler::canvasOfStep(std::int64_t step) const
{
    const std::vector<Size> sizes = canvases();
    return sizes[Random{m_settings.seed, canvasStream, step}.index(sizes.size())];
}

Size Sampler::trainingSizeOf(const Image& image) const
{
    const double largest = std::ceil(m_settings.size * (1 + m_settings.scale));
    return m_settings.view().isTiled() ? image.size
                                       : shrunkTowards(image.size, static_cast<int>(largest));
}

const Image& Sampler::imageAt(std::int64_t position) const
{
    const std::int64_t epoch = m_schedule.epochsDone(position);
    const std::scoped_lock lock(m_orderMutex);
    if (m_orderEpoch != epoch) {
        m_order = Random{m_settings.seed, epoch}.permutation(m_epoch.size());
        m_orderEpoch = epoch;
    }
    return *m_epoch[m_order[static_cast<std::size_t>(position) % m_epoch.size()]];
}

const Image& Sampler::drawPartner(Random& random) const
{
    const auto drawn =
        std::ranges::lower_bound(m_partnerOdds, random.uniform(0, m_partnerOdds.back()));
    return *m_epoch[static_cast<std::size_t>(drawn - m_partnerOdds.begin())];
}

std::vector<Sampler::Part> Sampler::layoutAt(std::int64_t position) const
{
    const Settings settings =
        m_schedule.progress(position) < 1 - calmShareOfRun ? m_settings : calmed(m_settings);
    Random random{settings.seed, m_schedule.epochsDone(position), position};
    std::vector<cv::Rect> cells{{0, 0, m_canvas.width, m_canvas.height}};
    if (random.chance(settings.mosaic))
        cells = drawMosaicCells(m_canvas, random);

    const Image& leader = imageAt(position);
    std::vector<Part> parts;
    for (const cv::Rect& cell : cells) {
        // A mosaic of tiles stays within one image, since decoding it is most of the work.
        if (settings.view().isTiled()) {
            parts.push_back({&leader, drawTilePlacement(leader, cell, settings, random)});
        } else {
            const Image* image = parts.empty() ? &leader : &drawPartner(random);
            parts.push_back({image, drawPlacement(image->size, cell, settings, random)});
        }
    }
    return parts;
}

Target Sampler::emptyTargetAt(std::int64_t position) const
{
    return {.noiseKey = Random{m_settings.seed, noiseStream, position}.key(),
            .labelMap =
                m_settings.effectiveTask() == TaskKind::Semantic ? LabelMap(m_canvas) : LabelMap()};
}

Target Sampler::targetAt(std::int64_t position) const
{
    Target target = emptyTargetAt(position);
    for (const auto& [image, placement] : layoutAt(position))
        m_labels.place(*image, placement, target);
    return target;
}

Sample Sampler::sampleAt(std::int64_t position, ImageCache& cache) const
{
    Sample sample{cv::Mat(m_canvas.height, m_canvas.width, CV_8UC3, cv::Scalar::all(paddingGrey)),
                  emptyTargetAt(position)};
    const Image* decoded = nullptr;
    cv::Mat rgb;
    for (const auto& [image, placement] : layoutAt(position)) {
        if (std::exchange(decoded, image) != image) {
            rgb.release(); // The plan has room for one at a time.
            if (const std::optional<Problem> problem = problemWith(*image, [&] {
                    rgb = cache.read(*image, m_dataset.mapping, trainingSizeOf(*image));
                }))
                sample.lost.push_back(*problem);
        }
        if (rgb.empty())
            continue;
        placePixels(m_settings.view().isTiled() ? rgb(placement.window) : rgb, placement,
                    sample.rgb);
        m_labels.place(*image, placement, sample.target);
    }
    return sample;
}

} // namespace headroom

#pragma once

#include "engine/loader/augmentation.h"
#include "engine/loader/image_cache.h"
#include "engine/loader/schedule.h"

#include <mutex>

namespace headroom {

/// Makes the training sample at any position of a run's stream. A sample depends on the seed and
/// its position alone. Thread-safe.
///
/// In an epoch, each image leads one sample; with tiles, as many as would cover its area.
class Sampler {
public:
    /// `dataset` must outlive the sampler and have labelled train images.
    Sampler(const Dataset& dataset, Settings settings, Schedule::Point from = {});

    const Schedule& schedule() const { return m_schedule; }
    /// The smallest aligned size that holds any training image once it is resized, or a tile of it.
    Size canvas() const { return m_canvas; }

    /// `canvas()` and, with multi-scale training, the smaller sizes that a step may be resized to.
    std::vector<Size> canvases() const;
    Size canvasOfStep(std::int64_t step) const;

    /// The size at which an image is read and cached. It has all the pixels that any sample takes
    /// from the image, and less than twice as many.
    Size trainingSizeOf(const Image& image) const;

    /// The image that leads the sample at `position`.
    const Image& imageAt(std::int64_t position) const;
    /// The sample's labels, for which no image is read. So they include those of a lost image.
    Target targetAt(std::int64_t position) const;
    Sample sampleAt(std::int64_t position, ImageCache& cache) const;

private:
    struct Part {
        const Image* image = nullptr;
        Placement placement;
    };

    /// For a mosaic. Images with rare classes are drawn more often.
    const Image& drawPartner(Random& random) const;
    std::vector<Part> layoutAt(std::int64_t position) const;
    Target emptyTargetAt(std::int64_t position) const;

    const Dataset& m_dataset;
    Settings m_settings;
    LabelPlacer m_labels{m_dataset, m_settings.effectiveTask()};
    std::vector<const Image*> m_epoch;
    std::vector<double> m_partnerOdds;
    Schedule m_schedule;
    Size m_canvas;

    mutable std::mutex m_orderMutex;
    mutable std::int64_t m_orderEpoch = -1;
    mutable std::vector<std::size_t> m_order;
};

} // namespace headroom

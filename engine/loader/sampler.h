#pragma once

#include "engine/dataset/dataset.h"
#include "engine/loader/sample.h"
#include "engine/loader/schedule.h"

#include <mutex>

namespace headroom {

/// Makes the training sample at any position of a run's stream. A sample depends on the seed and
/// its position alone. Thread-safe.
class Sampler {
public:
    /// `dataset` must outlive the sampler and have labelled train images.
    Sampler(const Dataset& dataset, Settings settings);

    const Schedule& schedule() const { return m_schedule; }
    /// The smallest aligned size that holds any training image once it is resized.
    Size canvas() const { return m_canvas; }

    /// The image that leads the sample at `position`; each leads one per epoch.
    const Image& imageAt(std::int64_t position) const;
    Sample sampleAt(std::int64_t position) const;

private:
    const Dataset& m_dataset;
    Settings m_settings;
    std::vector<const Image*> m_images;
    Schedule m_schedule;
    Size m_canvas;

    mutable std::mutex m_orderMutex;
    mutable std::int64_t m_orderEpoch = -1;
    mutable std::vector<std::size_t> m_order;
};

/// Decodes an image of a dataset, and throws if it no longer has the size that its labels assume.
cv::Mat readLabelledImage(const Image& image);

} // namespace headroom

#pragma once

#include "engine/core/units.h"
#include "engine/dataset/dataset.h"

#include <opencv2/core/mat.hpp>

#include <mutex>
#include <unordered_map>

namespace headroom {

/// Decodes an image of a dataset, and throws if it no longer has the size that its labels assume.
/// See `readShrunk` for `divisor`.
cv::Mat readLabelledImage(const Image& image, const std::optional<Levels>& levels, int divisor = 1);

/// Decoded images, up to a limit. Thread-safe.
///
/// It keeps the first that fit. Images are drawn in random order, so replacing them gains nothing.
class ImageCache {
public:
    /// The result may be shared, and must not be written to. An image keeps its first `divisor`.
    cv::Mat read(const Image& image, const std::optional<Levels>& levels = {}, int divisor = 1);
    void setLimit(Bytes limit);
    Bytes size() const;

private:
    mutable std::mutex m_mutex;
    std::unordered_map<const Image*, cv::Mat> m_images;
    Bytes m_size = 0;
    Bytes m_limit = 0;
};

} // namespace headroom

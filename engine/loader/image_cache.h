#pragma once

#include "engine/core/error.h"
#include "engine/core/units.h"
#include "engine/dataset/problem.h"
#include "engine/imaging/fingerprinting.h"
#include "engine/loader/input_image.h"

#include <functional>
#include <map>
#include <mutex>

namespace headroom {

/// Reads a dataset's images, and keeps them up to a limit. What it gives is the same whether it was
/// kept or not; it may be shared, and must not be written to. Thread-safe.
///
/// It keeps the first that fit. Images are drawn in random order, so replacing them gains nothing.
/// A file that no longer holds the picture that was labelled is refused.
class ImageCache {
public:
    /// The image shrunk to `size`, for training. An image must always be given the same size.
    cv::Mat read(const Image& image, const PixelMapping& mapping, Size size);
    /// The image as a prediction sees it, for validation. All calls must give the same `view`.
    InputImage readInput(const Image& image, const PixelMapping& mapping, InputView view);

    void setLimit(Bytes limit);
    Bytes size() const;

private:
    enum class Use { Training, Validation };
    using Key = std::pair<const Image*, Use>;

    cv::Mat keptOrMade(Key key, const std::function<cv::Mat()>& make);
    void verify(const Image& image);

    mutable std::mutex m_mutex;
    std::map<Key, cv::Mat> m_images;
    std::map<const Image*, FileStamp> m_verified;
    Bytes m_size = 0;
    Bytes m_limit = 0;
};

/// Runs `read`, and returns what is wrong with the image if that is why it fails.
std::optional<Problem> problemWith(const Image& image, const std::function<void()>& read);

/// A good size for `ImageCache::read`: one with that longest side, or with less than twice those
/// pixels if halving gives it. Never larger than `image`.
Size shrunkTowards(Size image, int longestSide);

/// The most that `ImageCache::read` holds beside what decoding the image takes.
Bytes shrinkingBytes(Size image, Size size);

} // namespace headroom

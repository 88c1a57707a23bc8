#include "engine/loader/image_cache.h"

#include "engine/core/error.h"
#include "engine/imaging/image_memory.h"

#include <opencv2/imgproc.hpp>

namespace headroom {
namespace {

/// The largest power of two by which `image` can be shrunk and still be as large as `size`.
int divisorFor(Size image, Size size)
{
    int divisor = 1;
    while (2 * divisor <= image.longestSide() &&
           scaled(image, 0.5 / divisor).longestSide() >= size.longestSide())
        divisor *= 2;
    return divisor;
}

cv::Mat readLabelled(const Image& image, const PixelMapping& mapping, int divisor = 1)
{
    const auto [rgb, whole] = readShrunk(image.file, divisor, mapping);
    if (whole != image.size)
        throw badInput(differenceFrom(image, whole, {}), image.file);
    return rgb;
}

} // namespace

std::optional<Problem> problemWith(const Image& image, const std::function<void()>& read)
try {
    read();
    return std::nullopt;
} catch (const Error& error) {
    if (error.kind() != Error::Kind::BadInput)
        throw;
    return Problem{Problem::Kind::UnusableImage, image.file, error.cause()};
}

Size shrunkTowards(Size image, int longestSide)
{
    const Size wanted = fitted(image, longestSide);
    const Size halved = scaled(image, 1.0 / divisorFor(image, wanted));
    // Interpolating moves edges by a fraction of a pixel, which is not worth a small saving.
    return 2 * wanted.pixels() <= halved.pixels() ? wanted : halved;
}

Bytes shrinkingBytes(Size image, Size size)
{
    const int divisor = divisorFor(image, size);
    if (divisor > 1)
        return rgbBytes(scaled(image, 1.0 / divisor));
    return size == image ? 0 : rgbBytes(size);
}

cv::Mat ImageCache::read(const Image& image, const PixelMapping& mapping, Size size)
{
    return keptOrMade({&image, Use::Training}, [&] {
        cv::Mat rgb = readLabelled(image, mapping, divisorFor(image.size, size));
        // Within a factor of two, bilinear interpolation leaves out no pixel.
        if (sizeOf(rgb) != size)
            cv::resize(rgb, rgb, {size.width, size.height}, 0, 0, cv::INTER_LINEAR);
        return rgb;
    });
}

InputImage ImageCache::readInput(const Image& image, const PixelMapping& mapping, InputView view)
{
    const auto make = [&] { return InputImage::of(readLabelled(image, mapping), view).rgb; };
    return {keptOrMade({&image, Use::Validation}, make), image.size};
}

cv::Mat ImageCache::keptOrMade(Key key, const std::function<cv::Mat()>& make)
{
    std::unique_lock lock(m_mutex);
    if (const auto found = m_images.find(key); found != m_images.end())
        return found->second;
    lock.unlock();
    verify(*key.first);
    cv::Mat rgb = make();
    const Bytes bytes = rgbBytes(sizeOf(rgb));
    lock.lock();
    if (m_size + bytes <= m_limit && m_images.emplace(key, rgb).second)
        m_size += bytes;
    return rgb;
}

void ImageCache::verify(const Image& image)
{
    const FileStamp stamp = stampOf(image.file);
    std::unique_lock lock(m_mutex);
    if (const auto found = m_verified.find(&image);
        found != m_verified.end() && found->second == stamp)
        return;
    lock.unlock();
    requireSamePicture(image);
    lock.lock();
    m_verified[&image] = stamp;
}

void ImageCache::setLimit(Bytes limit)
{
    const std::scoped_lock lock(m_mutex);
    m_limit = limit;
    while (m_size > m_limit)
        m_size -= rgbBytes(sizeOf(m_images.extract(m_images.begin()).mapped()));
}

Bytes ImageCache::size() const
{
    const std::scoped_lock lock(m_mutex);
    return m_size;
}

} // namespace headroom

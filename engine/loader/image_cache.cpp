#include "engine/loader/image_cache.h"

#include "engine/core/error.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/image_memory.h"

#include <format>

namespace headroom {

cv::Mat readLabelledImage(const Image& image, const std::optional<Levels>& levels, int divisor)
{
    const auto [rgb, whole] = readShrunk(image.file, divisor, levels);
    if (whole != image.size)
        throw badInput(std::format("this image is {}x{} now, but was labelled at {}x{}",
                                   whole.width, whole.height, image.size.width, image.size.height),
                       image.file, "put the original back");
    return rgb;
}

cv::Mat ImageCache::read(const Image& image, const std::optional<Levels>& levels, int divisor)
{
    std::unique_lock lock(m_mutex);
    if (const auto found = m_images.find(&image); found != m_images.end())
        return found->second;
    lock.unlock();
    cv::Mat rgb = readLabelledImage(image, levels, divisor);
    const Bytes bytes = rgbBytes(sizeOf(rgb));
    lock.lock();
    if (m_size + bytes <= m_limit && m_images.emplace(&image, rgb).second)
        m_size += bytes;
    return rgb;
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

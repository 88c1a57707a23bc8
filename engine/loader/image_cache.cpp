#include "engine/loader/image_cache.h"

#include "engine/core/error.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/image_memory.h"

#include <format>

namespace headroom {

cv::Mat readLabelledImage(const Image& image, const std::optional<Levels>& levels)
{
    cv::Mat rgb = readImage(image.file, levels);
    if (sizeOf(rgb) != image.size)
        throw badInput(std::format("this image is {}x{} now, but was labelled at {}x{}", rgb.cols,
                                   rgb.rows, image.size.width, image.size.height),
                       image.file, "put the original back");
    return rgb;
}

cv::Mat ImageCache::read(const Image& image, const std::optional<Levels>& levels)
{
    std::unique_lock lock(m_mutex);
    if (const auto found = m_images.find(&image); found != m_images.end())
        return found->second;
    lock.unlock();
    cv::Mat rgb = readLabelledImage(image, levels);
    lock.lock();
    if (m_size + rgbBytes(image.size) <= m_limit && m_images.emplace(&image, rgb).second)
        m_size += rgbBytes(image.size);
    return rgb;
}

void ImageCache::setLimit(Bytes limit)
{
    const std::scoped_lock lock(m_mutex);
    m_limit = limit;
    while (m_size > m_limit)
        m_size -= rgbBytes(m_images.extract(m_images.begin()).key()->size);
}

Bytes ImageCache::size() const
{
    const std::scoped_lock lock(m_mutex);
    return m_size;
}

} // namespace headroom

#include "ui/widgets/picture_cache.h"

#include "engine/core/error.h"
#include "ui/widgets/engine_text.h"

namespace headroom::ui {

PictureCache::PictureCache(qsizetype mebibytes, QObject* parent)
    : QObject(parent), m_pictures(1024 * mebibytes)
{
    m_pool.setMaxThreadCount(std::clamp(QThread::idealThreadCount() - 1, 1, 4));
}

PictureCache::~PictureCache()
{
    m_pool.clear();
    m_pool.waitForDone();
}

std::optional<Picture> PictureCache::get(const QString& key, std::function<QImage()> load)
{
    if (const Picture* picture = m_pictures.object(key))
        return *picture;
    if (m_pending.contains(key))
        return std::nullopt;

    m_pending.insert(key);
    const auto work = [this, key, load = std::move(load)] {
        Picture picture;
        try {
            picture.image = load();
        } catch (const std::exception& exception) {
            picture.problem = engineText(exception);
        }
        QMetaObject::invokeMethod(this, [this, key, picture] {
            m_pending.remove(key);
            // There is always room for an image and its two neighbours, however large they are.
            m_pictures.insert(
                key, new Picture(picture),
                std::min(1 + picture.image.sizeInBytes() / 1024, m_pictures.maxCost() / 3));
            emit loaded();
        });
    };
    m_pool.start(work, ++m_requests);
    return std::nullopt;
}

void PictureCache::dropRequests()
{
    m_pool.clear();
    m_pending.clear();
}

} // namespace headroom::ui

#include "moc_picture_cache.cpp"

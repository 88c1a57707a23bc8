#pragma once

#include <QCache>
#include <QImage>
#include <QObject>
#include <QSet>
#include <QThreadPool>

#include <functional>

namespace headroom::ui {

struct Picture {
    QImage image;
    QString problem; ///< Why there is no image.
};

/// Pictures that are loaded in the background when first asked for, the latest request first.
class PictureCache : public QObject {
    Q_OBJECT

public:
    explicit PictureCache(qsizetype mebibytes, QObject* parent = nullptr);
    ~PictureCache() override;

    /// Empty until `loaded` is emitted. `load` runs on another thread, and may throw.
    std::optional<Picture> get(const QString& key, std::function<QImage()> load);
    /// Drops the requests that have not begun, such as those for what has scrolled out of view.
    void dropRequests();

signals:
    void loaded();

private:
    QCache<QString, Picture> m_pictures; ///< Costs are in KiB.
    QSet<QString> m_pending;
    int m_requests = 0;
    QThreadPool m_pool;
};

} // namespace headroom::ui

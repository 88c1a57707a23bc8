#pragma once

#include "engine/dataset/dataset.h"

#include <QAbstractListModel>
#include <QCache>
#include <QPixmap>
#include <QSet>
#include <QThreadPool>

#include <memory>

namespace headroom::ui {

/// A dataset's images, with thumbnails that are made in the background when first shown.
class ImageListModel : public QAbstractListModel {
    Q_OBJECT

public:
    static constexpr QSize thumbnailSize{148, 111};

    explicit ImageListModel(QObject* parent = nullptr);
    ~ImageListModel() override;

    /// Lists the images of one split, or all. `Split::None` lists the unlabelled ones.
    void show(std::shared_ptr<const Dataset> dataset, std::optional<Split> split);
    const Image& imageAt(const QModelIndex& index) const;

    int rowCount(const QModelIndex& parent) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    QPixmap thumbnailOf(int row) const;
    void makeThumbnail(int row);

    std::shared_ptr<const Dataset> m_dataset;
    std::vector<const Image*> m_images;
    int m_generation = 0; ///< Tells the thumbnails of an earlier list, which are dropped.
    int m_requests = 0;
    QPixmap m_placeholder;
    QCache<int, QPixmap> m_thumbnails{600};
    QSet<int> m_pending;
    QThreadPool m_pool;
};

} // namespace headroom::ui

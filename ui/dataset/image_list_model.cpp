#include "ui/dataset/image_list_model.h"

#include "engine/core/qt_strings.h"
#include "ui/dataset/labelled_picture.h"

#include <QGuiApplication>
#include <QPainter>

namespace headroom::ui {
namespace {

QImage drawThumbnail(const Image& image, const Dataset& dataset, double pixelRatio)
{
    const QRect area(QPoint(), ImageListModel::thumbnailSize);
    QImage thumbnail(area.size() * pixelRatio, QImage::Format_ARGB32_Premultiplied);
    thumbnail.setDevicePixelRatio(pixelRatio);
    thumbnail.fill(Qt::transparent);
    QPainter painter(&thumbnail);
    try {
        paintLabelled(painter, area, loadPicture(image, thumbnail.width()), image, dataset,
                      Captions::Hidden);
    } catch (const std::exception&) {
        painter.setPen(Qt::gray);
        painter.drawText(area, Qt::AlignCenter, ImageListModel::tr("Cannot be read"));
    }
    return thumbnail;
}

} // namespace

ImageListModel::ImageListModel(QObject* parent)
    : QAbstractListModel(parent), m_placeholder(thumbnailSize)
{
    m_placeholder.fill(QColor(128, 128, 128, 30));
}

ImageListModel::~ImageListModel()
{
    m_pool.clear();
    m_pool.waitForDone();
}

void ImageListModel::show(std::shared_ptr<const Dataset> dataset, std::optional<Split> split)
{
    beginResetModel();
    ++m_generation;
    m_pool.clear();
    m_pending.clear();
    m_thumbnails.clear();
    m_dataset = std::move(dataset);
    m_images.clear();
    for (const Image& image : m_dataset->images) {
        if (!split || *split == (image.labelled ? image.split : Split::None))
            m_images.push_back(&image);
    }
    endResetModel();
}

const Image& ImageListModel::imageAt(const QModelIndex& index) const
{
    return *m_images.at(static_cast<std::size_t>(index.row()));
}

int ImageListModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_images.size());
}

QVariant ImageListModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    if (role == Qt::DisplayRole)
        return pathToQString(imageAt(index).file.filename());
    return role == Qt::DecorationRole ? thumbnailOf(index.row()) : QVariant();
}

QPixmap ImageListModel::thumbnailOf(int row) const
{
    if (const QPixmap* thumbnail = m_thumbnails.object(row))
        return *thumbnail;
    // Views ask through a const interface; filling the cache changes nothing that they can see.
    const_cast<ImageListModel*>(this)->makeThumbnail(row);
    return m_placeholder;
}

void ImageListModel::makeThumbnail(int row)
{
    if (m_pending.contains(row))
        return;
    m_pending.insert(row);
    const auto draw = [this, row, dataset = m_dataset, image = &imageAt(index(row)),
                       generation = m_generation, ratio = qApp->devicePixelRatio()] {
        QMetaObject::invokeMethod(
            this, [this, row, generation, drawn = drawThumbnail(*image, *dataset, ratio)] {
                if (generation != m_generation)
                    return;
                m_pending.remove(row);
                m_thumbnails.insert(row, new QPixmap(QPixmap::fromImage(drawn)));
                emit dataChanged(index(row), index(row), {Qt::DecorationRole});
            });
    };
    // The latest request first: after a fast scroll, it is the one on screen.
    m_pool.start(draw, ++m_requests);
}

} // namespace headroom::ui

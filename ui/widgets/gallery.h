#pragma once

#include "ui/widgets/picture.h"
#include "ui/widgets/picture_cache.h"

#include <QAbstractListModel>
#include <QListView>

namespace headroom::ui {

/// A picture in a gallery: part or all of an image, with boxes on it and two lines below.
struct GalleryItem {
    Path file;
    PixelMapping mapping;
    Box part; ///< In the image's pixels, as the outlines are.
    bool isCrop = false;
    QImage picture; ///< If there is no file.
    std::vector<Outline> outlines;
    QString title;
    QString detail;
};

/// The box with as much again around it, in whole pixels and the gallery's shape.
Box cropAround(const Box& box, Size image);

/// A gallery's model makes its items as they are drawn, so a long one costs nothing.
class GalleryModel : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    virtual GalleryItem itemAt(int row) const = 0;
    QVariant data(const QModelIndex& index, int role) const override;
};

class GalleryList : public GalleryModel {
public:
    using GalleryModel::GalleryModel;

    void setItems(std::vector<GalleryItem> items);
    int rowCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_items.size());
    }
    GalleryItem itemAt(int row) const override { return m_items.at(static_cast<std::size_t>(row)); }

private:
    std::vector<GalleryItem> m_items;
};

/// A grid of items that fills its width. Pictures load in the background.
class Gallery : public QListView {
    Q_OBJECT

public:
    /// Pictures are about `leastWidth` wide, or wider.
    Gallery(GalleryModel* model, int leastWidth, QWidget* parent = nullptr);

    /// Shown while there are no items.
    void setHint(const QString& hint);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    int m_leastWidth;
    QString m_hint;
    PictureCache m_pictures{48};
};

} // namespace headroom::ui

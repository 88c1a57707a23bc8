#include "ui/widgets/gallery.h"

#include "engine/core/qt_strings.h"

#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace headroom::ui {
namespace {

class GalleryDelegate : public QStyledItemDelegate {
public:
    GalleryDelegate(Gallery* gallery, PictureCache& pictures, int pictureSide)
        : QStyledItemDelegate(gallery),
          m_gallery(gallery),
          m_pictures(pictures),
          m_pictureSide(pictureSide)
    {
    }

    QSize sizeHint(const QStyleOptionViewItem& /*option*/,
                   const QModelIndex& /*index*/) const override
    {
        return m_gallery->gridSize();
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override
    {
        const GalleryItem item =
            static_cast<const GalleryModel*>(index.model())->itemAt(index.row());
        painter->save();
        QColor tint = option.palette.color(QPalette::Highlight);
        tint.setAlpha(70);
        painter->setPen(option.state.testFlag(QStyle::State_HasFocus)
                            ? option.palette.color(QPalette::Highlight)
                            : Qt::transparent);
        painter->setBrush(option.state.testFlag(QStyle::State_Selected) ? tint : Qt::transparent);
        painter->drawRoundedRect(option.rect.adjusted(1, 1, -2, -2), 4, 4);

        const int line = option.fontMetrics.height();
        const QRect area = option.rect.adjusted(6, 6, -6, -6 - 2 * line);
        QRect text(area.left(), area.bottom() + 3, area.width(), line);
        for (const auto& [words, role] : {std::pair(item.title, QPalette::Text),
                                          std::pair(item.detail, QPalette::PlaceholderText)}) {
            painter->setPen(option.palette.color(role));
            painter->drawText(text, Qt::AlignCenter,
                              option.fontMetrics.elidedText(words, Qt::ElideMiddle, text.width()));
            text.translate(0, line);
        }
        paintPicture(*painter, item, area);
        painter->restore();
    }

private:
    std::optional<Picture> pictureOf(const GalleryItem& item) const
    {
        if (item.file.empty())
            return Picture{item.picture};
        const Box& part = item.part;
        return m_pictures.get(
            QString("%1 %2 %3 %4 ").arg(part.x).arg(part.y).arg(part.width).arg(part.height) +
                pictureKey(item.file, item.mapping),
            [file = item.file, mapping = item.mapping,
             crop = item.isCrop ? std::optional(part) : std::nullopt,
             side = qRound(m_pictureSide * m_gallery->devicePixelRatio())] {
                return loadPicture(file, mapping, side, crop);
            });
    }

    void paintPicture(QPainter& painter, const GalleryItem& item, const QRect& area) const
    {
        const std::optional<Picture> picture = pictureOf(item);
        if (!picture || picture->image.isNull()) {
            painter.fillRect(area, QColor(128, 128, 128, 30));
            painter.drawText(area, Qt::AlignCenter,
                             picture ? Gallery::tr("Cannot be read") : QString());
            return;
        }
        const QTransform view = fitting(toRect(item.part), area);
        const QRectF frame = view.mapRect(toRect(item.part));
        painter.setRenderHint(QPainter::SmoothPixmapTransform);
        painter.drawImage(frame, picture->image);
        painter.setClipRect(frame, Qt::IntersectClip);
        QFont small = painter.font();
        small.setPointSizeF(0.85 * small.pointSizeF());
        painter.setFont(small);
        for (Outline outline : item.outlines) {
            if (item.outlines.size() > 12)
                outline.caption.clear();
            paintOutline(painter, view, outline, frame, item.outlines.size() > 6 ? 1 : 2);
        }
    }

    Gallery* m_gallery;
    PictureCache& m_pictures;
    int m_pictureSide;
};

} // namespace

Box cropAround(const Box& box, Size image)
{
    const double height = std::ceil(std::max({2 * box.height, 1.5 * box.width, 48.0}));
    const double width = std::ceil(height * 4 / 3);
    const auto start = [](double centre, double side, int length) {
        return std::floor(std::max(std::min(centre - side / 2, length - side), 0.0));
    };
    return intersection({start(box.centre().x, width, image.width),
                         start(box.centre().y, height, image.height), width, height},
                        Box::covering(image));
}

QVariant GalleryModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
        return {};
    const GalleryItem item = itemAt(index.row());
    if (role == Qt::DisplayRole)
        return item.title;
    return QString("<p>%1<br>%2</p>")
        .arg((item.file.empty() ? item.title : pathToQString(item.file)).toHtmlEscaped(),
             item.detail.toHtmlEscaped());
}

void GalleryList::setItems(std::vector<GalleryItem> items)
{
    beginResetModel();
    m_items = std::move(items);
    endResetModel();
}

Gallery::Gallery(GalleryModel* model, int leastWidth, QWidget* parent)
    : QListView(parent), m_leastWidth(leastWidth)
{
    setModel(model);
    setItemDelegate(new GalleryDelegate(this, m_pictures, leastWidth * 4 / 3));
    setFlow(LeftToRight);
    setWrapping(true);
    setResizeMode(Adjust);
    setUniformItemSizes(true);
    setVerticalScrollMode(ScrollPerPixel);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setGridSize({leastWidth, leastWidth});
    connect(&m_pictures, &PictureCache::loaded, viewport(), qOverload<>(&QWidget::update));
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this, [this] {
        m_pictures.dropRequests();
        viewport()->update();
    });
}

void Gallery::setHint(const QString& hint)
{
    m_hint = hint;
    setAccessibleDescription(hint);
    viewport()->update();
}

void Gallery::paintEvent(QPaintEvent* event)
{
    QListView::paintEvent(event);
    if (model()->rowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(viewport()->rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     m_hint);
}

void Gallery::resizeEvent(QResizeEvent* event)
{
    const int room = viewport()->width() - 2;
    const int cell = room / std::max(room / m_leastWidth, 1);
    setGridSize({cell, (cell - 12) * 3 / 4 + 2 * fontMetrics().height() + 12});
    QListView::resizeEvent(event);
    verticalScrollBar()->setSingleStep(cell / 6);
}

} // namespace headroom::ui

#include "moc_gallery.cpp"

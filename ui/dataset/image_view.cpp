#include "ui/dataset/image_view.h"

#include "engine/core/error.h"
#include "engine/core/qt_strings.h"
#include "ui/dataset/labelled_picture.h"

#include <QPainter>
#include <QScreen>

namespace headroom::ui {

ImageView::ImageView(QWidget* parent) : QWidget(parent)
{
    setMinimumSize(280, 200);
    m_pool.setMaxThreadCount(1);
}

ImageView::~ImageView()
{
    m_pool.clear();
    m_pool.waitForDone();
}

void ImageView::showImage(std::shared_ptr<const Dataset> dataset, const Image& image)
{
    const int longestSide = qRound(screen()->size().width() * devicePixelRatio());
    m_pool.clear();
    m_pool.start([this, longestSide, request = ++m_latestRequest,
                  content = Content{std::move(dataset), &image}]() mutable {
        try {
            content.picture = loadPicture(*content.image, longestSide);
        } catch (const std::exception& exception) {
            content.message = toQString(Error::from(exception).what());
        }
        QMetaObject::invokeMethod(this, [this, request, content] {
            if (request == m_latestRequest) {
                m_shown = content;
                update();
            }
        });
    });
}

void ImageView::showMessage(const QString& message)
{
    ++m_latestRequest;
    m_shown = {.message = message};
    update();
}

void ImageView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), QColor(0x26, 0x29, 0x2E));
    const QRect area = rect().adjusted(10, 10, -10, -10);
    if (hasPicture()) {
        paintLabelled(painter, area, m_shown.picture, *m_shown.image, *m_shown.dataset,
                      Captions::Shown);
        return;
    }
    painter.setPen(Qt::white);
    painter.drawText(area, m_shown.message, QTextOption(Qt::AlignCenter));
}

} // namespace headroom::ui

#pragma once

#include "engine/dataset/dataset.h"

#include <QImage>
#include <QThreadPool>
#include <QWidget>

#include <memory>

namespace headroom::ui {

/// One image with its boxes and their classes, as large as fits. Decodes in the background.
class ImageView : public QWidget {
    Q_OBJECT

public:
    explicit ImageView(QWidget* parent = nullptr);
    ~ImageView() override;

    /// `image` must belong to `dataset`.
    void showImage(std::shared_ptr<const Dataset> dataset, const Image& image);
    void showMessage(const QString& message);
    bool hasPicture() const { return !m_shown.picture.isNull(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Content {
        std::shared_ptr<const Dataset> dataset;
        const Image* image = nullptr;
        QImage picture;
        QString message; ///< Shown where there is no picture.
    };

    Content m_shown;
    int m_latestRequest = 0;
    QThreadPool m_pool;
};

} // namespace headroom::ui

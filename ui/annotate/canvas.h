#pragma once

#include "ui/annotate/image_editor.h"
#include "ui/annotate/viewport.h"
#include "ui/widgets/picture.h"
#include "ui/widgets/picture_cache.h"

#include <QWidget>

namespace headroom::ui {

/// Shows the editor's image, and turns the mouse and the arrow keys into its edits.
class Canvas : public QWidget {
    Q_OBJECT

public:
    explicit Canvas(ImageEditor& editor, QWidget* parent = nullptr);

    const Viewport& viewport() const { return m_viewport; }
    void changeView(const std::function<void(Viewport&)>& change);
    bool hasPicture() const { return m_hasPicture; }
    /// Decodes it ahead, so that it shows at once.
    void prefetch(const Image& image) { pictureOf(image); }
    /// Has the next drag draw a box even if it starts on another.
    void armDrawing();
    /// Abandons a drag, or else clears the selection.
    void cancel();
    /// Points at a place until the next change, such as where a model found something.
    void highlight(const Box& box);
    void setHint(const QString& hint) { m_hint = hint; }

signals:
    void pictureShown();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    std::optional<Picture> pictureOf(const Image& image);
    void showPicture();
    double reach() const { return 6 / m_viewport.zoom(); }
    std::optional<std::pair<std::size_t, ResizeHandle>> handleUnder(Point point) const;
    void beginDrag(Point point, Qt::KeyboardModifiers modifiers);
    void finishDrag(const Drag& drag);
    void updateCursor(Point point);

    ImageEditor& m_editor;
    Viewport m_viewport;
    PictureCache m_pictures{160};
    bool m_hasPicture = false;
    QString m_problem;
    QString m_hint;
    QImage m_resting; ///< The backdrop and all that a drag leaves in place.

    std::optional<Drag> m_drag;
    std::optional<Box> m_highlight;
    std::optional<QPointF> m_mouse;
    QPointF m_pressedAt;
    bool m_hasMoved = false;
    bool m_drawingArmed = false;
};

} // namespace headroom::ui

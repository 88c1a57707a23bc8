#pragma once

#include "ui/annotate/image_editor.h"
#include "ui/annotate/tools/tool.h"
#include "ui/annotate/viewport.h"
#include "ui/widgets/picture.h"
#include "ui/widgets/picture_cache.h"

#include <QWidget>

namespace headroom::ui {

/// Shows the editor's image, zooms and pans it, and routes the mouse and the keys to its tools.
class Canvas : public QWidget {
    Q_OBJECT

public:
    explicit Canvas(ImageEditor& editor, QWidget* parent = nullptr);

    const Viewport& viewport() const { return m_viewport; }
    void changeView(const std::function<void(Viewport&)>& change);
    bool hasPicture() const { return m_hasPicture; }
    /// Decodes it ahead, so that it shows at once.
    void prefetch(const Image& image) { pictureOf(image); }
    Tool& addTool(std::unique_ptr<Tool> tool) { return *m_tools.emplace_back(std::move(tool)); }
    /// An event is offered to these tools, in this order. It abandons any gesture.
    void useTools(std::vector<Tool*> tools);
    /// Offers the next press to that tool first.
    void prefer(Tool& tool);
    /// Abandons a gesture, or else clears the selection.
    void cancel();
    /// Points at a place until the next change, such as where a model found something.
    void highlight(const Box& box);
    void setHint(const QString& hint) { m_hint = hint; }

signals:
    void pictureShown();
    void viewChanged();
    /// A right click, after which the object under it is selected.
    void menuWanted(QPoint onScreen);

protected:
    bool event(QEvent* event) override;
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
    std::vector<Tool*> toolsInOrder() const;
    bool cancelGestures();
    Pointer pointerAt(QPointF position, Qt::KeyboardModifiers modifiers) const;
    void hover(const std::optional<Pointer>& pointer);
    bool stepsBack(const QKeyEvent& event) const;
    void paintLayers();

    ImageEditor& m_editor;
    Viewport m_viewport;
    PictureCache m_pictures{160};
    bool m_hasPicture = false;
    QString m_problem;
    QString m_hint;
    QImage m_resting; ///< The backdrop and all that the tools leave in place.
    QImage m_withSelection;
    std::vector<std::unique_ptr<Tool>> m_tools;
    std::vector<Tool*> m_inUse;
    Tool* m_preferred = nullptr;
    Tool* m_active = nullptr; ///< It took the last press, and its gesture goes on.
    std::optional<Box> m_highlight;
    std::optional<QPointF> m_mouse;
    QPointF m_pressedAt;
    bool m_hasMoved = false;
};

} // namespace headroom::ui

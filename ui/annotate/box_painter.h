#pragma once

#include "ui/annotate/image_editor.h"
#include "ui/widgets/picture.h"

#include <QPainter>

namespace headroom::ui {

/// Draws what lies on top of an editor's image. The editor must have one.
class BoxPainter {
public:
    /// `view` maps the image to `area`, which is all of `device`.
    BoxPainter(QPaintDevice* device, const QRect& area, const ImageEditor& editor,
               const QTransform& view);

    /// The unselected boxes and the suggestions, which no drag moves.
    void paintResting();
    /// The selected boxes, and what a drag is drawing.
    void paintMoving(const std::optional<Drag>& drag);
    void paintHighlight(const Box& box);
    void paintCrosshair(QPointF position);

private:
    Outline outlineOf(const Annotation& annotation, bool captioned) const;
    void paint(const Outline& outline, int width)
    {
        paintOutline(m_painter, m_view, outline, m_area, width);
    }

    QPainter m_painter;
    QRect m_area;
    const ImageEditor& m_editor;
    const Image& m_image;
    QTransform m_view;
};

} // namespace headroom::ui

#pragma once

#include "ui/annotate/image_editor.h"
#include "ui/widgets/picture.h"

#include <QPainter>

namespace headroom::ui {

/// Draws what lies on top of an editor's image. The editor must have one.
class OverlayPainter {
public:
    /// `view` maps the image to `area`, which is all of `device`.
    OverlayPainter(QPaintDevice* device, const QRect& area, const ImageEditor& editor,
                   const QTransform& view);

    /// The unselected objects and the suggestions, which no tool moves.
    void paintResting();
    /// With their handles.
    void paintSelected(const std::vector<Annotation>& objects);
    /// A shape that is still being drawn, in the colour of the class that it will get.
    void paintDraft(const Shape& shape);
    void paintBand(const Box& box);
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

#pragma once

#include "engine/geometry/prompt.h"
#include "ui/annotate/image_editor.h"
#include "ui/widgets/picture.h"

#include <QPainter>

namespace headroom::ui {

/// What has been drawn of a brush stroke, so that each frame adds only its newest part.
struct StrokeLayer {
    QImage image;
    QTransform view;
    std::size_t points = 0;
};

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
    /// An open line in that colour.
    void paintPath(const Polygon& path);
    void paintHandles(const Polygon& places);
    void paintStroke(StrokeLayer& layer, const Polygon& path, double diameter, bool erases);
    /// `size` is in the screen's pixels.
    void paintBrush(Point centre, int size);
    void paintPreview(const Shape& shape);
    void paintPrompt(const Prompt& prompt);
    /// Beside a place.
    void paintTip(Point place, const QString& text);
    void paintBand(const Box& box);
    void paintHighlight(const Box& box);
    void paintCrosshair(QPointF position);

private:
    QColor activeColour() const;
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

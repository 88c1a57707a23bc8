#pragma once

#include "ui/annotate/tools/tool.h"

#include <QCoreApplication>

namespace headroom::ui {

/// Draws a polygon with a click for each vertex, or by tracing it. Begun with Shift, it changes the
/// selected polygon instead: it becomes a hole if it starts inside that, and else a further part.
class PolygonTool : public Tool {
    Q_DECLARE_TR_FUNCTIONS(PolygonTool)

public:
    explicit PolygonTool(ImageEditor& editor) : m_editor(editor) {}

    bool press(const Pointer& pointer) override;
    void move(const Pointer& pointer) override;
    void release(const Pointer& pointer) override;
    bool key(const QKeyEvent& event) override;
    bool isUnfinished() const override { return !m_vertices.empty(); }
    void stepBack() override { m_vertices.pop_back(); }
    bool cancel() override;
    void paint(OverlayPainter& painter) const override;
    std::optional<Qt::CursorShape> cursorAt(const Pointer& pointer) const override;

private:
    void finish();

    ImageEditor& m_editor;
    Polygon m_vertices;
    Point m_cursor;
    bool m_isPressed = false;
    bool m_altersSelected = false;
};

} // namespace headroom::ui

#pragma once

#include "ui/annotate/tools/tool.h"

namespace headroom::ui {

/// Draws a box from one corner to the other. A mere click selects the object or the suggestion
/// under it.
class BoxTool : public Tool {
public:
    explicit BoxTool(ImageEditor& editor) : m_editor(editor) {}

    bool press(const Pointer& pointer) override;
    void move(const Pointer& pointer) override;
    void release(const Pointer& pointer) override;
    bool cancel() override;
    void paint(OverlayPainter& painter) const override;
    std::optional<Qt::CursorShape> cursorAt(const Pointer& pointer) const override;

private:
    Box drawn() const;

    ImageEditor& m_editor;
    std::optional<Point> m_start;
    Point m_end;
};

} // namespace headroom::ui

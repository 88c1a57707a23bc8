#pragma once

#include "ui/annotate/tools/tool.h"

#include <QCoreApplication>

namespace headroom::ui {

/// Draws a rotated box: a drag or two clicks give one side, and a further click the opposite one.
class RotatedBoxTool : public Tool {
    Q_DECLARE_TR_FUNCTIONS(RotatedBoxTool)

public:
    explicit RotatedBoxTool(ImageEditor& editor) : m_editor(editor) {}

    bool press(const Pointer& pointer) override;
    void move(const Pointer& pointer) override;
    void release(const Pointer& pointer) override;
    bool isUnfinished() const override { return !m_side.empty(); }
    void stepBack() override { m_side.pop_back(); }
    bool cancel() override;
    void paint(OverlayPainter& painter) const override;
    std::optional<Qt::CursorShape> cursorAt(const Pointer& pointer) const override;

private:
    RotatedBox drawn() const;

    ImageEditor& m_editor;
    Polygon m_side; ///< Up to two corners.
    Point m_cursor;
    bool m_isPlacingOpposite = false;
};

} // namespace headroom::ui

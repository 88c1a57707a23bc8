#pragma once

#include "ui/annotate/manipulation.h"
#include "ui/annotate/tools/tool.h"

#include <QCoreApplication>

namespace headroom::ui {

/// Selects, moves and resizes objects, with the mouse or the arrow keys. With Shift or Ctrl it
/// drags a rubber band; otherwise it leaves a press on empty ground, or well inside a large object,
/// to the next tool.
class SelectTool : public Tool {
    Q_DECLARE_TR_FUNCTIONS(SelectTool)

public:
    explicit SelectTool(ImageEditor& editor) : m_editor(editor) {}

    bool press(const Pointer& pointer) override;
    bool key(const QKeyEvent& event) override;
    void move(const Pointer& pointer) override;
    void release(const Pointer& pointer) override;
    bool isMovingSelection() const override { return m_drag && m_drag->kind != Drag::Kind::Band; }
    bool cancel() override;
    void paint(OverlayPainter& painter) const override;
    std::optional<Qt::CursorShape> cursorAt(const Pointer& pointer) const override;

private:
    struct Drag {
        enum class Kind { Move, Resize, Band };

        Kind kind = Kind::Move;
        Selection objects;
        Point start;
        Point end;
        ResizeHandle handle;
    };

    /// What a press there would begin.
    std::optional<Drag> dragFrom(const Pointer& pointer) const;
    /// The selected objects, where the drag would leave them.
    std::vector<Annotation> draggedObjects() const;
    void selectBand(const Drag& drag, const Pointer& pointer);

    ImageEditor& m_editor;
    std::optional<Drag> m_drag;
};

} // namespace headroom::ui

#pragma once

#include "ui/annotate/shape_handles.h"
#include "ui/annotate/tools/tool.h"

#include <QCoreApplication>

namespace headroom::ui {

/// Reshapes the selected object by its handles.
class HandleTool : public Tool {
    Q_DECLARE_TR_FUNCTIONS(HandleTool)

public:
    explicit HandleTool(ImageEditor& editor) : m_editor(editor) {}

    bool press(const Pointer& pointer) override;
    void move(const Pointer& pointer) override;
    void release(const Pointer& pointer) override;
    bool isMovingSelection() const override { return m_handle.has_value(); }
    bool cancel() override;
    void paint(OverlayPainter& painter) const override;
    std::optional<Qt::CursorShape> cursorAt(const Pointer& pointer) const override;

private:
    std::optional<Handle> handleUnder(const Pointer& pointer) const;
    /// Empty if the object has gone meanwhile.
    std::vector<Annotation> reshaped() const;

    ImageEditor& m_editor;
    std::optional<Handle> m_handle;
    ObjectId m_object = 0;
    Shape m_shape;
};

} // namespace headroom::ui

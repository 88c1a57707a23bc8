#pragma once

#include "ui/annotate/tools/tool.h"
#include "ui/annotate/tools/tool_options.h"

#include <QCoreApplication>

namespace headroom::ui {

/// Paints or erases the selected object's mask, or the label map. A stroke that does not touch the
/// selected mask paints a new object, unless Shift is held.
class BrushTool : public Tool {
    Q_DECLARE_TR_FUNCTIONS(BrushTool)

public:
    BrushTool(ImageEditor& editor, const ToolOptions& options)
        : m_editor(editor), m_options(options)
    {
    }

    bool press(const Pointer& pointer) override;
    void move(const Pointer& pointer) override;
    void release(const Pointer& pointer) override;
    void hover(const std::optional<Pointer>& pointer) override { m_pointer = pointer; }
    bool cancel() override;
    void paint(OverlayPainter& painter) const override;
    std::optional<Qt::CursorShape> cursorAt(const Pointer& pointer) const override;

private:
    void apply(const RunLengths& stroke, const Pointer& pointer);

    ImageEditor& m_editor;
    const ToolOptions& m_options;
    std::optional<Pointer> m_pointer;
    Polygon m_path;
    double m_diameter = 0;
    mutable StrokeLayer m_layer;
};

} // namespace headroom::ui

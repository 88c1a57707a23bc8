#pragma once

#include "ui/annotate/segment_assistant.h"
#include "ui/annotate/tools/tool.h"
#include "ui/annotate/tools/tool_options.h"

#include <QCoreApplication>

namespace headroom::ui {

/// Click to segment. Hovering previews a mask, and a click or a dragged box makes an object of it.
/// A Shift+click then adds to that object, and a Ctrl+click takes away from it.
class SegmentTool : public Tool {
    Q_DECLARE_TR_FUNCTIONS(SegmentTool)

public:
    SegmentTool(ImageEditor& editor, SegmentAssistant& assistant, const ToolOptions& options)
        : m_editor(editor), m_assistant(assistant), m_options(options)
    {
    }

    bool press(const Pointer& pointer) override;
    void move(const Pointer& pointer) override;
    void release(const Pointer& pointer) override;
    void hover(const std::optional<Pointer>& pointer) override;
    bool cancel() override;
    void paint(OverlayPainter& painter) const override;
    std::optional<Qt::CursorShape> cursorAt(const Pointer& pointer) const override;

private:
    /// An object that is being clicked together. Its answers may arrive after the image was left.
    struct Draft {
        ImageId image = 0;
        Annotation object; ///< With no id before the first answer.
        std::optional<Box> window;
        Prompt prompt;
    };

    /// That of the selected object, or a new one.
    std::shared_ptr<Draft> draftToRefine() const;
    bool isDraftCurrent() const;
    void receive(Draft& draft, const Shape& shape);

    ImageEditor& m_editor;
    SegmentAssistant& m_assistant;
    const ToolOptions& m_options;
    std::shared_ptr<Draft> m_draft;
    std::optional<Point> m_start;
    Point m_end;
    std::optional<Shape> m_preview;
    int m_previewsWantedSince = 0; ///< Goes up whenever those that are under way become void.
};

} // namespace headroom::ui

#pragma once

#include "ui/annotate/tools/tool.h"

#include <QCoreApplication>

namespace headroom::ui {

/// Places an object's keypoints in the order of its class's skeleton, and names the next one beside
/// the cursor. Each click is an edit. With Shift, the keypoint is hidden; Q skips one.
///
/// It goes on with the selected object while that lacks some. Otherwise a drag draws a new object's
/// box, and a click begins one whose box grows around its keypoints.
class KeypointTool : public Tool {
    Q_DECLARE_TR_FUNCTIONS(KeypointTool)

public:
    explicit KeypointTool(ImageEditor& editor) : m_editor(editor) {}

    bool press(const Pointer& pointer) override;
    void move(const Pointer& pointer) override;
    void release(const Pointer& pointer) override;
    bool key(const QKeyEvent& event) override;
    void hover(const std::optional<Pointer>& pointer) override { m_pointer = pointer; }
    bool cancel() override;
    void paint(OverlayPainter& painter) const override;
    std::optional<Qt::CursorShape> cursorAt(const Pointer& pointer) const override;

private:
    /// The selected object, if it has a keypoint left to place.
    const Annotation* unfinishedObject() const;
    /// Past the last one if there is none.
    std::size_t nextOf(const Annotation& object) const;
    const std::vector<std::string>& namesOf(ClassId id) const;
    void place(const Pointer& pointer);

    ImageEditor& m_editor;
    std::optional<Pointer> m_pointer;
    std::optional<Point> m_start;
    std::pair<ImageId, ObjectId>
        m_skipping; ///< The object whose first `m_skipped` keypoints are done.
    std::size_t m_skipped = 0;
};

} // namespace headroom::ui

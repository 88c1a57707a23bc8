#pragma once

#include "engine/dataset/dataset.h"

#include <set>

namespace headroom::ui {

/// Places in an image's annotations.
using Selection = std::set<std::size_t>;

/// Which sides of a box a point would drag.
struct ResizeHandle {
    int horizontal = 0; ///< -1 for the left, 1 for the right.
    int vertical = 0;   ///< -1 for the top, 1 for the bottom.

    explicit operator bool() const { return horizontal != 0 || vertical != 0; }
};

/// In these, `reach` is how near counts as on it, in the image's pixels.
ResizeHandle handleAt(const Box& box, Point point, double reach);
bool touches(const Box& box, Point point, double reach);
/// The smallest there, so that a box within another can be had.
std::optional<std::size_t> boxAt(const std::vector<Annotation>& boxes, Point point, double reach);

/// Moves the selected boxes together, as far as keeps all of them inside the image.
void moveBoxes(std::vector<Annotation>& boxes, const Selection& selection, Point by, Size image);
/// Moves the gripped sides. They stay inside the image, and may cross the opposite ones.
void resizeBox(Annotation& annotation, ResizeHandle grip, Point by, Size image);

/// One drag of the mouse on an image. It changes only its own copy of the boxes.
class Drag {
public:
    enum class Kind { Draw, Move, Resize, Band };

    /// With `Resize`, the selection is one box and `grip` says where it is held.
    Drag(Kind kind, const Image& image, Selection selection, Point start, ResizeHandle grip = {});

    void moveTo(Point point);

    Kind kind() const { return m_kind; }
    /// The image's boxes, as the drag would leave them. A drawn one is not among them.
    const std::vector<Annotation>& boxes() const { return m_boxes; }
    /// From the start to the mouse, within the image.
    Box span() const;

private:
    Kind m_kind;
    Size m_image;
    Selection m_selection;
    Point m_start;
    Point m_end;
    ResizeHandle m_grip;
    std::vector<Annotation> m_before;
    std::vector<Annotation> m_boxes;
};

} // namespace headroom::ui

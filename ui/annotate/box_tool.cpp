#include "ui/annotate/box_tool.h"

#include "engine/dataset/image_edits.h"

namespace headroom::ui {

bool touches(const Box& box, Point point, double reach)
{
    return point.x >= box.x - reach && point.x <= box.right() + reach && point.y >= box.y - reach &&
           point.y <= box.bottom() + reach;
}

ResizeHandle handleAt(const Box& box, Point point, double reach)
{
    if (!touches(box, point, reach))
        return {};
    // The middle of even a tiny box is for moving it.
    const auto along = [reach](double at, double low, double length) {
        const double inwards = std::min(reach, length / 4);
        return at <= low + inwards ? -1 : at >= low + length - inwards ? 1 : 0;
    };
    return {along(point.x, box.x, box.width), along(point.y, box.y, box.height)};
}

std::optional<std::size_t> boxAt(const std::vector<Annotation>& boxes, Point point, double reach)
{
    std::optional<std::size_t> found;
    for (std::size_t index = 0; index < boxes.size(); ++index) {
        if (touches(boxes[index].box, point, reach) &&
            (!found || boxes[index].box.area() <= boxes[*found].box.area()))
            found = index;
    }
    return found;
}

void moveBoxes(std::vector<Annotation>& boxes, const Selection& selection, Point by, Size image)
{
    for (const std::size_t index : selection) {
        const Box& box = boxes[index].box;
        by = {std::max(std::min(by.x, image.width - box.right()), -box.x),
              std::max(std::min(by.y, image.height - box.bottom()), -box.y)};
    }
    for (const std::size_t index : selection) {
        const Box box = boxes[index].box;
        boxes[index] = fittedTo(boxes[index], {box.x + by.x, box.y + by.y, box.width, box.height});
    }
}

void resizeBox(Annotation& annotation, ResizeHandle grip, Point by, Size image)
{
    const Box& box = annotation.box;
    const Point first{box.x + (grip.horizontal < 0 ? by.x : 0),
                      box.y + (grip.vertical < 0 ? by.y : 0)};
    const Point last{box.right() + (grip.horizontal > 0 ? by.x : 0),
                     box.bottom() + (grip.vertical > 0 ? by.y : 0)};
    if (const Box result = intersection(Box::spanning(first, last), Box::covering(image));
        result.width >= 1 && result.height >= 1)
        annotation = fittedTo(annotation, result);
}

Drag::Drag(Kind kind, const Image& image, Selection selection, Point start, ResizeHandle grip)
    : m_kind(kind),
      m_image(image.size),
      m_selection(std::move(selection)),
      m_start(start),
      m_end(start),
      m_grip(grip),
      m_before(image.annotations),
      m_boxes(image.annotations)
{
}

void Drag::moveTo(Point point)
{
    m_end = point;
    const Point by{point.x - m_start.x, point.y - m_start.y};
    for (const std::size_t index : m_selection)
        m_boxes[index] = m_before[index];
    if (m_kind == Kind::Move)
        moveBoxes(m_boxes, m_selection, by, m_image);
    else if (m_kind == Kind::Resize)
        resizeBox(m_boxes[*m_selection.begin()], m_grip, by, m_image);
}

Box Drag::span() const
{
    return intersection(Box::spanning(m_start, m_end), Box::covering(m_image));
}

} // namespace headroom::ui

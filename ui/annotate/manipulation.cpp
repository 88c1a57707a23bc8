#include "ui/annotate/manipulation.h"

namespace headroom::ui {
namespace {

bool isNear(const Box& box, Point point, double reach)
{
    return Box{box.x - reach, box.y - reach, box.width + 2 * reach, box.height + 2 * reach}
        .contains(point);
}

} // namespace

ResizeHandle handleAt(const Box& box, Point point, double reach)
{
    if (!isNear(box, point, reach))
        return {};
    // The middle of even a tiny box is for moving it.
    const auto along = [reach](double at, double low, double length) {
        const double inwards = std::min(reach, length / 4);
        return at <= low + inwards ? -1 : at >= low + length - inwards ? 1 : 0;
    };
    return {along(point.x, box.x, box.width), along(point.y, box.y, box.height)};
}

bool touches(const Shape& shape, Point point, double reach)
{
    const auto [x, y] = point;
    const std::array around{point, Point{x - reach, y}, Point{x + reach, y}, Point{x, y - reach},
                            Point{x, y + reach}};
    return isNear(shape.box, point, reach) &&
           (shape.kind() == ShapeKind::Box ||
            std::ranges::any_of(around, std::bind_front(&Shape::contains, &shape)));
}

void moveObjects(std::span<Annotation> objects, Point by, Size image)
{
    for (const Annotation& object : objects) {
        const Box& box = object.shape.box;
        by = {std::max(std::min(by.x, image.width - box.right()), -box.x),
              std::max(std::min(by.y, image.height - box.bottom()), -box.y)};
    }
    for (Annotation& object : objects) {
        const Box box = object.shape.box;
        if (!object.shape.isStuff())
            object.shape =
                object.shape.fittedTo({box.x + by.x, box.y + by.y, box.width, box.height});
    }
}

void resizeObject(Annotation& object, ResizeHandle handle, Point by, Size image)
{
    const Box& box = object.shape.box;
    const Point first{box.x + (handle.horizontal < 0 ? by.x : 0),
                      box.y + (handle.vertical < 0 ? by.y : 0)};
    const Point last{box.right() + (handle.horizontal > 0 ? by.x : 0),
                     box.bottom() + (handle.vertical > 0 ? by.y : 0)};
    if (const Box result = intersection(Box::spanning(first, last), Box::covering(image));
        result.width >= 1 && result.height >= 1 && !object.shape.isStuff())
        object.shape = object.shape.fittedTo(result);
}

} // namespace headroom::ui

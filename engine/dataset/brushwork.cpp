#include "engine/dataset/brushwork.h"

#include "engine/geometry/rasterising.h"

namespace headroom {

std::optional<Shape> brushed(const Shape& shape, const RunLengths& stroke, BrushMode mode)
{
    const RunLengths before = rasterised(shape.mask(), stroke.size);
    const RunLengths after =
        mode == BrushMode::Paint ? unionOf({before, stroke}) : differenceOf(before, stroke);
    if (after.area() == before.area())
        return shape;
    if (after.area() == 0)
        return std::nullopt;
    return shape.withMask(shape.isStuff() ? Mask::stuff(after) : Mask(after));
}

std::vector<Annotation> withLabelMapPainted(const std::vector<Annotation>& objects,
                                            const RunLengths& stroke,
                                            std::optional<ClassId> classId)
{
    std::vector<Annotation> result;
    bool isWanted = classId.has_value();
    for (Annotation object : objects) {
        if (object.shape.isStuff()) {
            const bool gains = isWanted && object.classId == classId.value_or(0);
            const std::optional<Shape> shape =
                brushed(object.shape, stroke, gains ? BrushMode::Paint : BrushMode::Erase);
            if (!shape)
                continue;
            object.shape = *shape;
            isWanted = isWanted && !gains;
        }
        result.push_back(std::move(object));
    }
    if (isWanted && stroke.area() > 0)
        result.push_back({classId.value_or(0), Shape::stuff(stroke)});
    return result;
}

} // namespace headroom

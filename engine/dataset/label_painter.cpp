#include "engine/dataset/label_painter.h"

#include "engine/text/text.h"

namespace headroom {
namespace {

int backgroundLabelOf(const Dataset& dataset)
{
    const auto named =
        std::ranges::find(dataset.classes, backgroundName,
                          [](const ObjectClass& one) { return caseFolded(one.name); });
    return static_cast<int>(named - dataset.classes.begin());
}

Mask maskWithin(const Polygon& outline)
{
    return Mask(std::vector<Polygon>{outline});
}

} // namespace

LabelPainter::LabelPainter(const Dataset& dataset)
    : m_dataset(dataset), m_background(backgroundLabelOf(dataset))
{
}

LabelMap LabelPainter::labelMapOf(const Image& image) const
{
    LabelMap map(image.size);
    paint(image, {}, Box::covering(image.size), map);
    return map;
}

void LabelPainter::paint(const Image& image, const Transform& toMap, const Box& window,
                         LabelMap& map) const
{
    const auto cover = [&](const Mask& mask, int label) {
        map.paint(mask.transformed(toMap), label, window);
    };
    if (!image.hasLabelMap())
        cover(maskWithin(Box::covering(image.size).corners()), m_background);
    for (const Box& region : image.ignoredRegions())
        cover(maskWithin(region.corners()), LabelMap::ignored);

    // Stuff comes first, then the objects that hide what is under them, then those with outlines.
    std::vector<std::tuple<bool, bool, double, const Annotation*>> layers;
    for (const Annotation& object : image.annotations) {
        const Shape& shape = object.shape;
        if (intersection(toMap(shape.box), window).area() > 0)
            layers.emplace_back(!shape.isStuff(), !shape.mask().empty(), -shape.area(), &object);
    }
    std::ranges::sort(layers);
    for (const auto& [isObject, hasOutline, size, object] : layers) {
        if (const Shape& shape = object->shape; !hasOutline)
            cover(maskWithin(shape.rectangle().corners()), LabelMap::ignored);
        else
            cover(shape.mask(), m_dataset.labelOf(object->classId));
    }
}

} // namespace headroom

#include "engine/neural/stepping/synthetic.h"

#include "engine/core/random.h"

namespace headroom {
namespace {

/// A head on regions takes the same memory for a few as for many, and far less time.
constexpr std::int64_t objectsPerShape = 16;

Shape withEveryPart(const Box& box)
{
    const Polygon triangle{{box.x, box.y}, {box.right(), box.centre().y}, {box.x, box.bottom()}};
    return {
        box,
        {Mask(std::vector<Polygon>{triangle}), {{box.centre(), 2}}, RotatedBox::turning(box, 0)}};
}

Target randomTarget(Size canvas, std::int64_t objects, Random& random)
{
    Target target{.noiseKey = random.key(), .labelMap = LabelMap(canvas, 1)};
    for (std::int64_t index = 0; index < objects; ++index) {
        const double width = random.uniform(0.1, 0.4) * canvas.width;
        const double height = random.uniform(0.1, 0.4) * canvas.height;
        const Box box{random.uniform(0, canvas.width - width),
                      random.uniform(0, canvas.height - height), width, height};
        target.objects.push_back(
            {index < typicalObjects || index % objectsPerShape == 0 ? withEveryPart(box) : box});
        if (index < typicalObjects)
            target.labelMap.fill(box, 0);
    }
    return target;
}

} // namespace

Batch syntheticBatch(Size canvas, std::int64_t images, std::int64_t objectsPerImage,
                     std::int64_t seed)
{
    const auto load = [=](std::int64_t index, const Tensor& image) {
        Random random{seed, index};
        // A short pattern, repeated, keeps this from costing more than a pass on a card does.
        std::array<std::uint8_t, 4099> noise{};
        for (std::uint8_t& byte : noise)
            byte = static_cast<std::uint8_t>(random.index(256));
        for (std::span left(image.data_ptr<std::uint8_t>(), image.nbytes()); !left.empty();) {
            const std::size_t count = std::min(left.size(), noise.size());
            std::copy_n(noise.begin(), count, left.begin());
            left = left.subspan(count);
        }
        return randomTarget(canvas, objectsPerImage, random);
    };
    const std::int64_t objects = images * objectsPerImage;
    const double half = static_cast<double>(images) / 2;
    BatchStats stats{.images = images, .objects = objects, .areaByLabel = {{0, half}, {1, half}}};
    if (objects > 0)
        stats.objectsByLabel[0] = objects;
    return {canvas, stats, load};
}

} // namespace headroom

#include "engine/neural/models/fcos/orientation.h"

#include "engine/neural/boxes/box_ops.h"

#include <numbers>

namespace headroom::fcos {

Tensor initialOrientation()
{
    return torch::tensor({0.F, 0.F, 1.F, 0.F});
}

Tensor rotatedBoxesOf(std::span<const Target> targets, std::int64_t slots)
{
    constexpr RotatedBox farAway{{-10'000, -10'000}, 1, 1};
    std::vector<double> numbers;
    for (const Target& target : targets) {
        for (std::size_t slot = 0; std::cmp_less(slot, slots); ++slot) {
            const auto [centre, width, height, degrees] =
                slot < target.objects.size() ? target.objects[slot].shape.rectangle() : farAway;
            numbers.insert(numbers.end(),
                           {centre.x, centre.y, width, height, degrees * std::numbers::pi / 180});
        }
    }
    return torch::tensor(numbers, torch::kFloat).view({std::ssize(targets), slots, 5});
}

Tensor orientationOf(const Tensor& rotated)
{
    const Tensor logSides = rotated.slice(-1, 2, 4).clamp_min(0.5).log();
    const Tensor logAspect = logSides.select(-1, 0) - logSides.select(-1, 1);
    const Tensor twice = 2 * rotated.select(-1, 4);
    return torch::stack(
        {logAspect * twice.cos(), logAspect * twice.sin(), (2 * twice).cos(), (2 * twice).sin()},
        -1);
}

std::pair<Tensor, Tensor> rotatedWithin(const Tensor& boxes, const Tensor& orientations)
{
    const std::vector<Tensor> code = orientations.unbind(2);
    // Squared as a complex number, the first pair points the same way as the second. It is the
    // surer of the two for a long object, and nothing for a square.
    const Tensor angle = torch::atan2(code[3] + code[0] * code[1] * 2,
                                      code[2] + code[0] * code[0] - code[1] * code[1]) /
                         4;
    const Tensor logAspect = code[0] * (angle * 2).cos() + code[1] * (angle * 2).sin();

    const Tensor cos = angle.cos();
    const Tensor sin = angle.sin().abs();
    const Tensor bothSides = sizesOf(boxes).clamp_min(0).sum(2) / (cos + sin);
    const Tensor width = bothSides * logAspect.sigmoid();
    const Tensor height = bothSides - width;
    const Tensor centres = centresOf(boxes);
    const Tensor reach =
        torch::stack({width * cos + height * sin, width * sin + height * cos}, 2) / 2;
    return {torch::cat({centres, torch::stack({width, height, angle}, 2)}, 2),
            torch::cat({centres - reach, centres + reach}, 2)};
}

Tensor rotatedContainPoints(const Tensor& rotated, const Tensor& points, double leastSide)
{
    const std::vector<Tensor> box = rotated.unsqueeze(2).unbind(3);
    const Tensor x = points.select(1, 0) - box[0];
    const Tensor y = points.select(1, 1) - box[1];
    const Tensor cos = box[4].cos();
    const Tensor sin = box[4].sin();
    return ((x * cos + y * sin).abs_() <= box[2].clamp_min(leastSide) / 2) &
           ((y * cos - x * sin).abs_() <= box[3].clamp_min(leastSide) / 2);
}

} // namespace headroom::fcos

#include "engine/neural/models/roi_head.h"

#include "engine/core/random.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/layers/transfer.h"

namespace headroom {
namespace {

/// How far a side of a drawn region may be off, as a share of the box, and in pixels besides.
constexpr double jitterShare = 0.08;
constexpr double jitterPixels = 1;

} // namespace

struct RoiHead::Example {
    Box window;
    std::int64_t image = 0;
    std::int64_t label = 0;
    Tensor target;
    double weight = 0;
};

RoiHead::RoiHead(std::string name, const RoiHeadDesign& design)
    : m_name(std::move(name)), m_design(design), m_tower(addChild<Sequential>(*this, "tower"))
{
    for (int layer = 0; layer < design.depth; ++layer) {
        const ConvShape shape{layer == 0 ? design.inputWidth : design.width, design.width};
        if (design.normalises)
            m_tower->add<ConvNorm>(std::to_string(layer), shape, Norm::Group, Activation::Relu);
        else
            m_tower->add<ConvRelu>(std::to_string(layer), shape);
    }
}

Regions RoiHead::drawRegions(const Target& target) const
{
    std::vector<const TargetObject*> objects;
    for (const TargetObject& object : target.objects) {
        if (learnsFrom(object.shape))
            objects.push_back(&object);
    }
    Random random{target.noiseKey};
    const std::vector<std::size_t> order = random.permutation(objects.size());
    const auto shifted = [&random](double place, double length) {
        return place +
               random.uniform(-1, 1) * std::min(jitterShare * length + jitterPixels, length / 4);
    };
    Regions regions;
    while (!objects.empty() && std::ssize(regions) < m_design.regionsPerChunk) {
        const TargetObject* object = objects[order[regions.size() % objects.size()]];
        const Box& box = object->shape.box;
        const Point first{shifted(box.x, box.width), shifted(box.y, box.height)};
        regions.push_back({Box::spanning(first, {shifted(box.right(), box.width),
                                                 shifted(box.bottom(), box.height)}),
                           object});
    }
    return regions;
}

Box RoiHead::windowAround(const Box& box) const
{
    const Point reach{m_design.margin * box.width, m_design.margin * box.height};
    return {box.x - reach.x, box.y - reach.y, box.width + 2 * reach.x, box.height + 2 * reach.y};
}

NamedTensors RoiHead::losses(const RoiAlign& features, std::span<const Regions> images,
                             const BatchStats& batch) const
{
    std::vector<Example> examples;
    for (std::int64_t image = 0; const Regions& regions : images) {
        const std::size_t first = examples.size();
        double items = 0;
        for (const auto& [box, object] : regions) {
            if (!learnsFrom(object->shape) || !(box.area() > 0))
                continue;
            if (const auto [target, count] = targetOf(*object, windowAround(box)); count > 0) {
                examples.push_back({windowAround(box), image, object->label, target});
                items += count;
            }
        }
        for (Example& example : std::span(examples).subspan(first))
            example.weight = 1 / (items * static_cast<double>(batch.images));
        ++image;
    }

    NamedTensors sum{{m_name, torch::zeros({}, features.device())}};
    const std::size_t size = static_cast<std::size_t>(m_design.regionsPerChunk) * images.size();
    for (std::size_t first = 0; first < examples.size(); first += size)
        accumulate(
            sum, differentiated(
                     {{m_name, lossOfChunk(features, std::span(examples).subspan(first), size)}}));
    return sum;
}

Tensor RoiHead::lossOfChunk(const RoiAlign& features, std::span<const Example> examples,
                            std::size_t size) const
{
    std::vector<Box> windows;
    std::vector<std::int64_t> images;
    std::vector<std::int64_t> labels;
    std::vector<Tensor> targets;
    std::vector<double> weights;
    for (std::size_t row = 0; row < size; ++row) {
        const Example& example = examples[std::min(row, examples.size() - 1)];
        windows.push_back(example.window);
        images.push_back(example.image);
        labels.push_back(example.label);
        targets.push_back(example.target);
        weights.push_back(row < examples.size() ? example.weight : 0);
    }
    const std::vector<Tensor> rows =
        uploadTogether({toCorners(windows), torch::tensor(images, torch::kLong),
                        torch::tensor(labels, torch::kLong), torch::stack(targets),
                        torch::tensor(weights, torch::kFloat)},
                       features.device());
    return (lossOf(logitsOf(features(rows[0], pooledSide, rows[1]), rows[2]), rows[3]) * rows[4])
        .sum();
}

Tensor RoiHead::logitsOf(const Tensor& pooled, const Tensor& labels) const
{
    return predict(m_tower->forward(pooled), labels).to(torch::kFloat);
}

NamedTensors RoiHead::forward(const RoiAlign& features, const Tensor& boxes,
                              const Tensor& labels) const
{
    const Tensor reach = sizesOf(boxes) * m_design.margin;
    const Tensor windows = boxes + torch::cat({reach.neg(), reach}, 1);
    return decode(logitsOf(features(windows, pooledSide), labels), windows);
}

} // namespace headroom

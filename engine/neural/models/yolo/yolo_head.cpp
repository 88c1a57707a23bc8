#include "engine/neural/boxes/anchors.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/layers/transfer.h"
#include "engine/neural/models/yolo/yolo.h"

namespace headroom::yolo {
namespace {

constexpr std::int64_t firstStride = 8;
constexpr std::int64_t anchorsPerCell = 3;
constexpr std::int64_t objectness = 4;
/// A prediction that overlaps an object this much is not punished for finding it.
constexpr double toleratedIou = 0.5;

/// Where each of the P predictions stands.
class Grid {
public:
    Grid(const Features& features, const Tensor& anchorSizes)
    {
        std::vector<Tensor> slots;
        std::int64_t first = 0;
        for (const Tensor& map : features) {
            const std::int64_t level = std::ssize(slots);
            const std::int64_t stride = firstStride << level;
            const Tensor corners = (cellCentres(map) - 0.5).unsqueeze(1);
            const Tensor sizes = anchorSizes.narrow(0, level * anchorsPerCell, anchorsPerCell);
            const Tensor blank = corners.new_zeros({corners.size(0), anchorsPerCell, 1});
            slots.push_back(
                torch::cat({blank + corners, blank + sizes, blank + stride}, 2).flatten(0, 1));
            m_levels.push_back({stride, map.size(3), map.size(2), first});
            first += slots.back().size(0);
        }
        m_slots = torch::cat(slots);
    }

    double area() const
    {
        return static_cast<double>(m_levels[0].columns * m_levels[0].rows * firstStride *
                                   firstStride);
    }

    /// [..., P, 4 or more] -> [..., P, 4]
    Tensor decode(const Tensor& raw) const
    {
        return fromCentres(torch::cat(
            {(m_slots.slice(1, 0, 2) + raw.slice(-1, 0, 2).sigmoid()) * m_slots.slice(1, 4),
             m_slots.slice(1, 2, 4) * raw.slice(-1, 2, 4).clamp_max(6).exp()},
            -1));
    }

    /// The centre's place within its cell, and the logarithms of the size in anchors. -> [K, 4]
    Tensor encode(const Tensor& boxes, const Tensor& slots) const
    {
        const Tensor own = m_slots.index_select(0, slots);
        return torch::cat({(centresOf(boxes) / own.slice(1, 4) - own.slice(1, 0, 2)).clamp(0, 1),
                           (sizesOf(boxes).clamp_min(1e-2) / own.slice(1, 2, 4)).log()},
                          1);
    }

    /// An image, a prediction and its object, for each that has one. An object whose prediction is
    /// taken goes to the next most similar anchor, so that crowds are not thinned out. All of this
    /// is on the host. -> [K, 3]
    Tensor assign(std::span<const Target> targets, const Tensor& anchorSizes) const
    {
        std::vector<std::int64_t> rows;
        for (std::int64_t image = 0; const Target& target : targets) {
            const Tensor boxes = boxesOf(target);
            const Tensor ranking =
                sizeIou(sizesOf(boxes), anchorSizes).argsort(true, 1, /*descending=*/true);
            const Tensor centres = centresOf(boxes);
            const auto anchorAt = ranking.accessor<std::int64_t, 2>();
            const auto centreOf = centres.accessor<float, 2>();
            std::map<std::int64_t, std::int64_t> objectAt;
            for (std::int64_t object = 0; object < boxes.size(0); ++object) {
                const Point centre{centreOf[object][0], centreOf[object][1]};
                for (std::int64_t rank = 0; rank < anchorsPerCell; ++rank) {
                    if (objectAt.emplace(slotOf(anchorAt[object][rank], centre), object).second)
                        break;
                }
            }
            for (const auto& [slot, object] : objectAt)
                rows.insert(rows.end(), {image, slot, object});
            ++image;
        }
        return torch::tensor(rows, torch::kLong).view({-1, 3});
    }

private:
    struct Level {
        std::int64_t stride = 0;
        std::int64_t columns = 0;
        std::int64_t rows = 0;
        std::int64_t first = 0;
    };

    std::int64_t slotOf(std::int64_t anchor, Point centre) const
    {
        const Level& level = m_levels[static_cast<std::size_t>(anchor / anchorsPerCell)];
        const auto cell = [&level](double place, std::int64_t count) {
            return std::clamp<std::int64_t>(static_cast<std::int64_t>(place) / level.stride, 0,
                                            count - 1);
        };
        return level.first + anchor % anchorsPerCell +
               anchorsPerCell *
                   (cell(centre.y, level.rows) * level.columns + cell(centre.x, level.columns));
    }

    std::vector<Level> m_levels;
    Tensor m_slots; ///< [P, 5]: the cell's column and row, the anchor's size, the stride.
};

Tensor entropy(const Tensor& logits, const Tensor& wanted)
{
    return torch::binary_cross_entropy_with_logits(logits, wanted, {}, {}, at::Reduction::None);
}

/// `raw` is [N, P, 5 + classes], and `assigned` what `Grid::assign` gives.
NamedTensors yoloLoss(const Tensor& raw, const Grid& grid, const PaddedTargets& truth,
                      const Tensor& assigned, double share)
{
    const Tensor images = assigned.select(1, 0);
    const Tensor slots = assigned.select(1, 1);
    const Tensor objects = assigned.select(1, 2);
    const Tensor chosen = raw.index({images, slots});
    const Tensor boxes = truth.boxes.index({images, objects});

    const Tensor wanted = grid.encode(boxes, slots);
    const Tensor error = entropy(chosen.slice(1, 0, 2), wanted.slice(1, 0, 2)) +
                         (chosen.slice(1, 2, 4) - wanted.slice(1, 2)).square() / 2;
    const Tensor smallness = 2 - sizesOf(boxes).prod(1, true) / grid.area();

    const AnchorMatch match = matchAnchors(grid.decode(raw.detach()), truth);
    const Tensor isObject =
        torch::zeros_like(match.iou).index_put_({images, slots}, raw.new_ones({}));
    const Tensor judged = (isObject > 0) | ~(match.ignored | (match.iou > toleratedIou));

    const Tensor logits = chosen.slice(1, objectness + 1);
    const Tensor labels = truth.labels.index({images, objects}).unsqueeze(1);
    return {
        {"box", (error * smallness).sum() * share},
        {"object", (entropy(raw.select(2, objectness), isObject) * judged).sum() * share},
        {"class", entropy(logits, torch::zeros_like(logits).scatter_(1, labels, 1)).sum() * share}};
}

} // namespace

YoloHead::YoloHead(const std::vector<std::int64_t>& channels, std::int64_t classes)
    // The paper's, for COCO.
    : m_anchorSizes(
          register_buffer("anchor_sizes", torch::tensor({10, 13, 16, 30, 33, 23, 30, 61, 62, 45, 59,
                                                         119, 116, 90, 156, 198, 373, 326},
                                                        torch::kFloat)
                                              .view({-1, 2})))
{
    for (std::size_t level = 0; const std::int64_t wide : channels) {
        m_towers.push_back(addChild<ConvNorm>(*this, std::format("tower{}", level),
                                              ConvShape{wide / 2, wide}, Norm::Group,
                                              Activation::LeakyRelu));
        const auto regressor = addChild<AnchorPredictor>(*this, std::format("regressor{}", level),
                                                         wide, anchorsPerCell, objectness + 1);
        regressor->initBias(objectness, rareLogit);
        m_regressors.push_back(regressor);
        m_classifiers.push_back(addChild<AnchorPredictor>(
            *this, std::format("classifier{}", level++), wide, anchorsPerCell, classes));
    }
}

void YoloHead::fitTo(const DatasetStats& data)
{
    m_anchorSizes.copy_(clusterSizes(data.boxSizes.clamp_min(1), m_anchorSizes.size(0)));
}

Tensor YoloHead::forward(const Features& features) const
{
    std::vector<Tensor> rows(features.size());
    for (std::size_t level = 0; level < features.size(); ++level)
        rows[level] = recomputable(*this, features[level], [this, level](const Tensor& map) {
            const Tensor tower = m_towers[level]->forward(map);
            return torch::cat(
                {m_regressors[level]->forward(tower), m_classifiers[level]->forward(tower)}, 2);
        });
    return torch::cat(rows, 1);
}

NamedTensors YoloHead::losses(const Features& features, std::span<const Target> targets,
                              const BatchStats& batch)
{
    const Grid grid(features, m_anchorSizes);
    const Tensor& sizes =
        m_anchorSizesOnHost.from({m_anchorSizes}, [this] { return m_anchorSizes.cpu(); });
    const torch::Device device = m_anchorSizes.device();
    const auto ofGroup = [&](const std::vector<Tensor>& parts, std::span<const Target> own) {
        return yoloLoss(parts[0], grid, PaddedTargets::of(own, device),
                        upload(grid.assign(own, sizes), device), batch.weightPerObject());
    };
    return sumOverGroups({forward(features)}, targets, ofGroup);
}

Candidates YoloHead::candidates(const Features& features)
{
    const Tensor raw = forward(features);
    const Tensor scores = raw.slice(2, objectness).sigmoid();
    return {scores.slice(2, 0, 1) * scores.slice(2, 1), Grid(features, m_anchorSizes).decode(raw)};
}

PostprocessOptions YoloHead::postprocessOptions() const
{
    return {.maxIou = 0.45};
}

} // namespace headroom::yolo

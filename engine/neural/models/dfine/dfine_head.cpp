#include "engine/neural/models/dfine/dfine_head.h"

#include "engine/catalogue/catalogue.h"
#include "engine/neural/boxes/anchors.h"
#include "engine/neural/boxes/overlap.h"
#include "engine/neural/layers/image_by_image.h"
#include "engine/neural/layers/predictors.h"
#include "engine/neural/models/dfine/set_loss.h"

namespace headroom {
namespace {

/// A box around each cell, as centre and size, twice as large on each coarser level. -> [cells, 4]
Tensor anchorsOf(const std::vector<Tensor>& maps)
{
    std::vector<Tensor> anchors;
    for (double side = 0.05; const Tensor& map : maps) {
        const Tensor centres =
            cellCentres(map) / torch::tensor({map.size(2), map.size(1)}).to(map.options());
        anchors.push_back(torch::cat({centres, torch::full_like(centres, side)}, 1));
        side *= 2;
    }
    return torch::cat(anchors);
}

/// All see the real queries, and a denoising group also sees itself. None sees the padding.
Tensor visibilityOf(const Denoising& denoising, std::int64_t real)
{
    const Tensor index =
        torch::arange(denoising.count() + dfineQueries, denoising.labels.options());
    const Tensor isNoisy = index < denoising.count();
    const Tensor group = index.floor_divide(
        denoising.groups > 0 ? denoising.count() / denoising.groups : std::int64_t{1});
    return torch::where(isNoisy, group.unsqueeze(1) == group, index < denoising.count() + real);
}

/// The losses of all stages. The last one teaches the others.
NamedTensors lossesOfStages(const std::vector<QueryPrediction>& stages, const SetLoss& loss,
                            const std::optional<Pairing>& known = {})
{
    NamedTensors sums;
    for (const QueryPrediction& stage : stages) {
        const Pairing pairing = known ? *known : loss.match(stage);
        accumulate(sums, loss.ofBoxes(stage, pairing));
        if (stage.edges.defined())
            accumulate(sums, loss.ofEdges(stage, pairing, stages.back()));
    }
    return sums;
}

} // namespace

DfineHead::DfineHead(const DfineDesign& design, std::int64_t classes)
    : m_finestStride(design.finestStride),
      m_classes(classes),
      m_cellEncoder(addChild<Chain>(*this, "cell_encoder")),
      m_cellClassifier(
          addChild<Linear>(*this, "cell_classifier", design.width, classes, 0.01, rareLogit)),
      m_cellBoxes(addChild<Perceptron>(
          *this, "cell_boxes",
          std::vector<std::int64_t>{design.width, design.width, design.width, 4}, Activation::Relu,
          0.0)),
      // The published tensor has a last row for padding.
      m_labelEmbedding(
          register_parameter("classifier_embedding", torch::randn({classes + 1, design.width}))),
      m_decoder(addChild<DfineDecoder>(*this, "decoder", design, classes))
{
    m_cellEncoder->add<Linear>("0", design.width, design.width);
    m_cellEncoder->add<LayerNorm>("1", design.width);
}

Tensor DfineHead::extentOf(const Tensor& finestMap) const
{
    const std::int64_t width = finestMap.size(-1) * m_finestStride;
    const std::int64_t height = finestMap.size(-2) * m_finestStride;
    return torch::tensor({width, height, width, height}).to(finestMap.device(), torch::kFloat);
}

DfineHead::Outputs DfineHead::forward(std::vector<Tensor> maps, const Denoising& denoising) const
{
    std::vector<Tensor> rows;
    for (Tensor& map : maps) {
        map = map.to(torch::kFloat);
        rows.push_back(rowsOf(map));
    }
    const Tensor cells = torch::cat(rows);
    const Tensor anchors = anchorsOf(maps);
    const Tensor isInner = ((anchors > 0.01) & (anchors < 0.99)).all(1, true);

    // Only the chosen cells have a gradient, so only they are encoded with one. A small input's are
    // padded, which makes the decoder's memory the same at any size.
    const std::int64_t real = std::min<std::int64_t>(dfineQueries, cells.size(0));
    const Tensor chosen = [&] {
        const torch::NoGradGuard noGrad;
        const Tensor logits = m_cellClassifier->forward(m_cellEncoder->forward(cells * isInner));
        return torch::constant_pad_nd(std::get<1>(logits.amax(1).topk(real)),
                                      {0, dfineQueries - real});
    }();
    const Tensor inner = isInner.index_select(0, chosen);
    const Tensor content = m_cellEncoder->forward(cells.index_select(0, chosen) * inner);
    const Tensor boxes =
        (m_cellBoxes->forward(content).to(torch::kFloat) + anchors.index_select(0, chosen).logit())
            .sigmoid()
            .masked_fill(~inner, 1);

    Outputs outputs{
        QueryPrediction{m_cellClassifier->forward(content).to(torch::kFloat), boxes}.part(0, real)};
    const Queries queries{
        torch::cat({m_labelEmbedding.index_select(0, denoising.labels), content.detach()}),
        torch::cat({denoising.boxes, boxes.detach()}), visibilityOf(denoising, real)};
    for (const QueryPrediction& stage : m_decoder->forward(queries, maps)) {
        outputs.denoised.push_back(stage.part(0, denoising.count()));
        outputs.found.push_back(stage.part(denoising.count(), real));
    }
    return outputs;
}

NamedTensors DfineHead::losses(const Features& features, std::span<const Target> targets,
                               const BatchCensus& batch)
{
    const Tensor extent = extentOf(features.front());
    return sumOverImages(features, [&](const std::vector<Tensor>& maps, std::size_t image) {
        const GroundTruth inPixels = GroundTruth::of(targets[image], extent.device());
        SetLoss loss{{inPixels.boxes / extent, inPixels.labels, inPixels.ignored / extent},
                     batch.shareOfAnObject(),
                     1 / static_cast<double>(batch.images)};
        const Denoising denoising =
            Denoising::of(loss.truth, m_classes, Random{targets[image].noiseKey});
        const Outputs outputs = forward(maps, denoising);

        NamedTensors terms = lossesOfStages(outputs.found, loss);
        accumulate(terms, lossesOfStages({outputs.cells}, loss));
        terms["denoising"] = extent.new_zeros({});
        if (denoising.count() > 0) {
            // However many copies an image's objects have, they weigh as those objects do.
            loss.perObject *= static_cast<double>(loss.truth.count()) /
                              static_cast<double>(denoising.objects.size(0));
            terms["denoising"] = totalOf(lossesOfStages(
                outputs.denoised, loss, Pairing{denoising.positives, denoising.objects}));
        }
        return terms;
    });
}

Candidates DfineHead::candidates(const Features& features)
{
    std::vector<Tensor> maps(features.size());
    std::ranges::transform(features, maps.begin(), [](const Tensor& map) { return map[0]; });
    const Denoising none =
        Denoising::of(GroundTruth::of({}, maps.front().device()), m_classes, Random{0});
    const QueryPrediction last = forward(maps, none).found.back();
    return {last.logits.sigmoid().unsqueeze(0),
            (fromCentres(last.boxes) * extentOf(maps.front())).unsqueeze(0)};
}

Selection DfineHead::selection() const
{
    return {.candidates = dfineQueries, .most = dfineQueries};
}

std::optional<std::int64_t> DfineHead::mostRows() const
{
    return dfineQueries;
}

} // namespace headroom

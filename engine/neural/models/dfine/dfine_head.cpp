#include "engine/neural/models/dfine/dfine_head.h"

#include "engine/catalogue/catalogue.h"
#include "engine/neural/boxes/anchors.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/layers/output_convs.h"
#include "engine/neural/layers/transfer.h"
#include "engine/neural/models/dfine/set_loss.h"

namespace headroom::dfine {
namespace {

/// A box around each cell, as centre and size, twice as large on each coarser level. -> [cells, 4]
Tensor anchorsOf(const std::vector<Tensor>& maps)
{
    std::vector<Tensor> anchors;
    for (double side = 0.05; const Tensor& map : maps) {
        const Tensor cells = torch::tensor({map.size(3), map.size(2)}, torch::kFloat);
        const Tensor centres = cellCentres(map) / upload(cells, map.device());
        anchors.push_back(torch::cat({centres, torch::full_like(centres, side)}, 1));
        side *= 2;
    }
    return torch::cat(anchors);
}

/// All see the real queries, and a denoising group also sees itself. None sees the padding.
Tensor visibilityOf(const DenoisingQueries& denoising, std::int64_t real)
{
    const Tensor index =
        torch::arange(denoising.count() + dfineQueries, denoising.groups.options());
    const Tensor group =
        torch::constant_pad_nd(denoising.groups, {0, dfineQueries}, DenoisingQueries::noGroup - 1);
    return torch::where(index < denoising.count(), group.unsqueeze(2) == group.unsqueeze(1),
                        index < denoising.count() + real)
        .unsqueeze(1);
}

/// The losses of all stages, each under its matching.
NamedTensors lossesOfStages(const std::vector<QueryPrediction>& stages,
                            const std::vector<Matching>& pairings, const SetLoss& loss)
{
    NamedTensors sums;
    for (std::size_t index = 0; const QueryPrediction& stage : stages)
        accumulate(sums, loss.of(stage, pairings[index++], /*teacher=*/stages.back()));
    return sums;
}

} // namespace

DfineHead::DfineHead(const DfineDesign& design, std::int64_t classes)
    : m_finestStride(design.finestStride),
      m_classes(classes),
      m_cellEncoder(addChild<Sequential>(*this, "cell_encoder")),
      m_cellClassifier(
          addChild<Linear>(*this, "cell_classifier", design.width, classes, 0.01, rareLogit)),
      m_cellBoxes(
          addChild<Mlp>(*this, "cell_boxes",
                        std::vector<std::int64_t>{design.width, design.width, design.width, 4},
                        Activation::Relu, 0.0)),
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
    return torch::tensor({width, height, width, height}, torch::kFloat);
}

DfineHead::Outputs DfineHead::forward(Features maps, const DenoisingQueries& denoising) const
{
    std::vector<Tensor> rows;
    for (Tensor& map : maps) {
        map = map.to(torch::kFloat);
        rows.push_back(flattenSpatial(map));
    }
    const Tensor cells = torch::cat(rows, 1);
    const Tensor anchors = anchorsOf(maps);
    const Tensor isInner = ((anchors > 0.01) & (anchors < 0.99)).all(1, true);

    // Only the chosen cells have a gradient, so only they are encoded with one. A small input's are
    // padded, which makes the decoder's memory the same at any size.
    const std::int64_t real = std::min<std::int64_t>(dfineQueries, cells.size(1));
    const Tensor chosen = [&] {
        const torch::NoGradGuard noGrad;
        const Tensor logits = m_cellClassifier->forward(m_cellEncoder->forward(cells * isInner));
        return torch::constant_pad_nd(std::get<1>(logits.amax(2).topk(real, 1)),
                                      {0, dfineQueries - real});
    }();
    const auto ofChosen = [&chosen](const Tensor& ofCells) {
        return ofCells.index_select(0, chosen.flatten()).unflatten(0, chosen.sizes());
    };
    const Tensor inner = ofChosen(isInner);
    const Tensor content = m_cellEncoder->forward(gatherRows(cells, chosen) * inner);
    const Tensor boxes =
        (m_cellBoxes->forward(content).to(torch::kFloat) + ofChosen(anchors).logit())
            .sigmoid()
            .masked_fill(~inner, 1);

    Outputs outputs{
        QueryPrediction{m_cellClassifier->forward(content).to(torch::kFloat), boxes}.part(0, real)};
    const Queries queries{
        torch::cat({torch::embedding(m_labelEmbedding, denoising.labels), content.detach()}, 1),
        torch::cat({denoising.boxes, boxes.detach()}, 1), visibilityOf(denoising, real)};
    for (const QueryPrediction& stage : m_decoder->forward(queries, maps)) {
        outputs.denoised.push_back(stage.part(0, denoising.count()));
        outputs.found.push_back(stage.part(denoising.count(), real));
    }
    return outputs;
}

NamedTensors DfineHead::losses(const Features& features, std::span<const Target> targets,
                               const BatchStats& batch)
{
    return sumOverGroups(features, targets, [&](const Features& maps, std::span<const Target> own) {
        return lossesOfGroup(maps, own, batch);
    });
}

NamedTensors DfineHead::lossesOfGroup(const Features& maps, std::span<const Target> targets,
                                      const BatchStats& batch) const
{
    const torch::Device device = maps.front().device();
    const Tensor extent = extentOf(maps.front());
    std::vector<Denoising> noise;
    std::vector<ImageMatching> known;
    for (const Target& target : targets) {
        const Denoising& own = noise.emplace_back(Denoising::of(
            boxesOf(target) / extent, labelsOf(target), m_classes, Random{target.noiseKey}));
        // However many copies an image's objects have, they weigh as those objects do.
        known.push_back({own.pairs, own.labels.size(0),
                         batch.weightPerObject() * static_cast<double>(target.objects.size()) /
                             static_cast<double>(std::max<std::size_t>(own.pairs.size(), 1))});
    }
    const DenoisingQueries denoising = DenoisingQueries::of(noise, device);
    Outputs outputs = forward(maps, denoising);

    const PaddedTargets inPixels = PaddedTargets::of(targets, torch::kCPU);
    const SetLoss loss{
        PaddedTargets{inPixels.boxes / extent, inPixels.labels, inPixels.ignored / extent}.to(
            device),
        1 / static_cast<double>(batch.images)};
    std::vector<QueryPrediction>& stages = outputs.found;
    stages.insert(stages.begin(), outputs.cells);
    NamedTensors terms =
        lossesOfStages(stages, loss.match(stages, targets, batch.weightPerObject()), loss);
    terms["denoising"] =
        denoising.count() == 0
            ? torch::zeros({}, device)
            : totalOf(lossesOfStages(
                  outputs.denoised,
                  std::vector(outputs.denoised.size(), Matching::of(known, device)), loss));
    return terms;
}

Candidates DfineHead::candidates(const Features& features)
{
    const Tensor& finest = features.front();
    const QueryPrediction last =
        forward(features, DenoisingQueries::none(finest.size(0), finest.device())).found.back();
    return {last.logits.sigmoid(),
            fromCentres(last.boxes) * upload(extentOf(finest), finest.device())};
}

std::vector<Tensor> DfineHead::classParameters() const
{
    Layers classifiers = m_decoder->classifiers();
    classifiers.push_back(m_cellClassifier);
    std::vector<Tensor> all = parametersOf(classifiers);
    all.push_back(m_labelEmbedding);
    return all;
}

PostprocessOptions DfineHead::postprocessOptions() const
{
    return {.candidates = dfineQueries, .most = dfineQueries};
}

std::optional<std::int64_t> DfineHead::maxCandidates() const
{
    return dfineQueries;
}

} // namespace headroom::dfine

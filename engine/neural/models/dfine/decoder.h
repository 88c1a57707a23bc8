#pragma once

#include "engine/neural/layers/transformer.h"
#include "engine/neural/models/dfine/design.h"

// Boxes are centre and size, as shares of the input.
namespace headroom::dfine {

struct Queries {
    Tensor content; ///< [N, Q, width]
    Tensor boxes;   ///< [N, Q, 4], where each starts to look.
    Tensor visible; ///< [N, 1, Q, Q]: whether the row's query may attend to the column's.
};

/// What one stage of the network makes of some queries.
struct QueryPrediction {
    Tensor logits;     ///< [N, Q, classes]
    Tensor boxes;      ///< [N, Q, 4]
    Tensor edges;      ///< [N, Q, 4, bins]; undefined for a stage that has its boxes directly.
    Tensor references; ///< [N, Q, 4], which `edges` correct.

    QueryPrediction part(std::int64_t first, std::int64_t count) const;
};

class DfineDecoderLayer;

/// Three layers, each of which adds to the logits of the last one's edge distributions.
class DfineDecoder : public torch::nn::Module {
public:
    DfineDecoder(const DfineDesign& design, std::int64_t classes);

    /// The rough boxes that serve as references, then each layer's prediction. `maps` are
    /// [N, width, H, W].
    std::vector<QueryPrediction> forward(const Queries& queries,
                                         const std::vector<Tensor>& maps) const;

    const Layers& classifiers() const { return m_classifiers; }

private:
    std::shared_ptr<Layer> m_position;
    std::shared_ptr<Layer> m_roughBoxes;
    std::vector<std::shared_ptr<DfineDecoderLayer>> m_layers;
    Layers m_classifiers;
    Layers m_edges;
    Layers m_qualities;
};

} // namespace headroom::dfine

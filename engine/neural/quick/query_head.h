#pragma once

#include "engine/neural/quick/quick_head.h"

namespace headroom::quick {

/// One linear layer that gives a class to each of DETR's own boxes. It needs very few labels, but
/// finds only what DETR takes for an object.
class QueryHead : public QuickHead {
public:
    explicit QueryHead(std::int64_t classes);

    /// From the start, whatever it has learnt before.
    void learn(const Lessons& lessons, const Device& cpu);

private:
    Candidates candidates(const FrozenFeatures& features) override;

    Tensor m_weight;
    Tensor m_bias;
};

} // namespace headroom::quick

#pragma once

#include "engine/neural/layers/transformer.h"

namespace headroom::detr {

/// COCO's category ids, which have gaps, and then "no object".
inline constexpr std::int64_t cocoCategories = 92;

/// Turns what DETR knows of COCO's classes into logits of the user's, followed by the background's.
///
/// A class that COCO has starts with that class's probability. The others share the probability of
/// all the COCO classes that are left, so a raccoon is found from the first step on, as whatever
/// animal DETR takes it for. A linear layer, which starts at zero, learns the rest.
class ClassAdapter : public torch::nn::Module {
public:
    /// For COCO's own classes, it only picks them out and has nothing to learn or to store.
    ClassAdapter(std::int64_t width, std::span<const std::string> classes);

    /// [N, Q, width], [N, Q, cocoCategories] -> [N, Q, classes + 1], in fp32
    Tensor forward(const Tensor& queries, const Tensor& cocoLogits) const;

    bool isAsPublished() const { return !m_correction; }
    /// See `Head::classParameters`.
    std::vector<Tensor> classTensors() const;

private:
    Tensor m_shares; ///< [classes + 1, cocoCategories]
    std::shared_ptr<Linear> m_correction;
};

} // namespace headroom::detr

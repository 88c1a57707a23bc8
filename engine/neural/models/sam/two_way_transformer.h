#pragma once

#include "engine/neural/layers/transformer.h"

namespace headroom::sam {

class Attention;
class TwoWayLayer;

/// Lets a prompt's few tokens and an image's cells attend to each other.
class TwoWayTransformer : public torch::nn::Module {
public:
    TwoWayTransformer();

    /// Returns the tokens and the cells. Each is [rows, 256].
    std::pair<Tensor, Tensor> forward(const Tensor& tokens, Tokens image) const;

private:
    std::vector<std::shared_ptr<TwoWayLayer>> m_layers;
    std::shared_ptr<Attention> m_lastLook;
    std::shared_ptr<Layer> m_norm;
};

} // namespace headroom::sam

#pragma once

#include "engine/geometry/prompt.h"
#include "engine/neural/models/sam/image_encoder.h"
#include "engine/neural/models/sam/two_way_transformer.h"

namespace headroom::sam {

/// An image as the decoder reads it, with all that no prompt changes worked out.
struct PreparedImage {
    Tokens cells;   ///< [4096, 256]
    Tensor stride8; ///< [4096, 4, 64]: the four finer cells within each cell.
    Tensor stride4; ///< [4096, 4, 4, 32]
};

struct PredictedMask {
    Tensor logits;  ///< [256, 256] over the whole input, on the host.
    double iou = 0; ///< As the model estimates it.
};

/// The prompt encoder and the mask decoder.
class MaskDecoder : public torch::nn::Module {
public:
    MaskDecoder();

    PreparedImage prepare(const Embedding& embedding) const;
    /// `prompt` is in the input's pixels. A lone point is ambiguous, and gets the best of three
    /// readings. So does any other prompt whose own mask has no clear edge.
    PredictedMask decode(const PreparedImage& image, const Prompt& prompt) const;

private:
    /// Shares of the input, [rows, 2] on the host -> [rows, 256]
    Tensor positionsOf(const Tensor& places) const;
    Tensor tokensOf(const Prompt& prompt) const;
    /// -> [4096, 4, 4, 32]
    Tensor upscaled(const Tensor& cells, const PreparedImage& image) const;

    Tensor m_frequencies;
    Tensor m_pointKinds; ///< Outside, inside, and a box's two corners.
    Tensor m_noPoint;
    Tensor m_noMask;
    Tensor m_noMemory;
    std::vector<Tensor> m_outputTokens; ///< For presence, for IoU, and for the four masks.
    std::shared_ptr<TwoWayTransformer> m_transformer;
    std::array<Tensor, 2> m_upscaleWeights;
    std::array<Tensor, 2> m_upscaleBiases;
    std::shared_ptr<Layer> m_upscaleNorm;
    Layers m_hypernetworks;
    std::shared_ptr<Layer> m_iouHead;
};

} // namespace headroom::sam

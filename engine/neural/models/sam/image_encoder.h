#pragma once

#include "engine/neural/layers/transformer.h"

// SAM 2.1 (Ravi et al., 2024), for single images. Its maps are [H, W, C].
namespace headroom::sam {

inline constexpr std::int64_t inputSide = 1024;
inline constexpr std::int64_t embeddingSide = inputSide / 16;
inline constexpr std::int64_t embeddingWidth = 256;

/// What the mask decoder needs of an image.
struct Embedding {
    Tensor stride4;  ///< [256, 256, 32]
    Tensor stride8;  ///< [128, 128, 64]
    Tensor stride16; ///< [64, 64, 256]
};

/// An image on its way through the encoder, which can be put aside between any two blocks.
struct Encoding {
    Embedding embedding; ///< Whole once `isDone`.
    Tensor map;
    std::size_t nextBlock = 0;

    bool isDone() const { return !map.defined(); }
};

class HieraBlock;

/// Hiera tiny (Ryali et al., 2023) under a feature pyramid.
class ImageEncoder : public torch::nn::Module {
public:
    ImageEncoder();

    /// From 8-bit RGB of `inputSide` squared, [H, W, 3].
    Encoding begin(const Tensor& image) const;
    /// Runs one block. If it throws, the encoding is as it was.
    void advance(Encoding& encoding) const;

private:
    void takeStage(std::size_t stage, const Tensor& map, Embedding& embedding) const;

    Tensor m_patchWeight;
    Tensor m_patchBias;
    Tensor m_position;
    Tensor m_windowPosition;
    std::vector<std::shared_ptr<HieraBlock>> m_blocks;
    std::vector<std::size_t> m_lastOfStages;
    std::vector<std::shared_ptr<Linear>> m_laterals;
    std::vector<std::shared_ptr<Linear>> m_narrowings; ///< Of the two finest levels.
};

} // namespace headroom::sam

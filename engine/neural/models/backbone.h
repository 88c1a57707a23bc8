#pragma once

#include "engine/neural/layers/layer.h"
#include "engine/neural/layers/pass_mode.h"
#include "engine/neural/models/published_names.h"

#include <array>

namespace headroom {

/// Feature maps, [N, C, H, W], finest first.
using Features = std::vector<Tensor>;

/// What pixels from 0 to 1 are normalised by. ImageNet's, unless the weights expect others.
struct PixelStatistics {
    std::array<float, 3> mean{0.485F, 0.456F, 0.406F};
    std::array<float, 3> deviation{0.229F, 0.224F, 0.225F};
};

struct FeatureShape {
    std::int64_t channels = 0;
    std::int64_t stride = 0;
};

/// A row of recomputable blocks in five stages, of which the stem is stage 0. The functions in
/// backbones.h fill it.
class Backbone : public torch::nn::Module {
public:
    /// Features finer than `finestStride` are not handed on.
    /// `renamings` lead from its tensors' names to those in its published weights.
    Backbone(std::int64_t finestStride, Renamings renamings, PixelStatistics pixels = {})
        : m_finestStride(finestStride), m_renamings(std::move(renamings)), m_pixels(pixels)
    {
    }

    /// `layer` must be among this module's descendants. `after` has no parameters, and is
    /// recomputed along with it.
    void append(int stage, std::shared_ptr<Layer> layer, Segment after = std::identity());
    /// Makes a feature of what the last block gives, or of the part of it that `crop` takes.
    void addOutput(std::int64_t channels, std::int64_t stride, Segment crop = std::identity());

    /// Normalised [N, 3, H, W] -> features
    Features forward(const Tensor& images) const;
    /// Finest first.
    const std::vector<FeatureShape>& outputShapes() const { return m_outputShapes; }
    std::vector<std::int64_t> featureChannels() const;
    /// What the sides of its input must be multiples of.
    int sizeMultiple() const { return static_cast<int>(m_outputShapes.back().stride); }
    const Renamings& renamings() const { return m_renamings; }
    const PixelStatistics& pixels() const { return m_pixels; }
    /// The median of its kernels' root mean squares, to two significant digits.
    double kernelScale() const;
    /// Stops the first `count` stages from learning.
    void freezeStages(int count);

private:
    struct Block {
        int stage = 0;
        std::shared_ptr<Layer> layer;
        Segment after;
        Segment toFeature; ///< Empty unless it gives one.
    };

    std::int64_t m_finestStride;
    Renamings m_renamings;
    PixelStatistics m_pixels;
    std::vector<Block> m_blocks;
    std::vector<FeatureShape> m_outputShapes;
};

} // namespace headroom

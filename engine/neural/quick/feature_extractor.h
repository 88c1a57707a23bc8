#pragma once

#include "engine/jobs/model_source.h"
#include "engine/neural/models/detector.h"

// The quick model: a small head that is learnt in seconds, on features that never change.
namespace headroom::quick {

/// What the pretrained DETR sees in one input, on the host.
struct FrozenFeatures {
    Features maps;     ///< [1, 512, H / 8, W / 8] and [1, 1024, H / 16, W / 16], in half precision.
    Tensor queries;    ///< [100, 256]
    Tensor boxes;      ///< [100, 4], in the input's pixels.
    Tensor objectness; ///< [100]
};

class FeatureExtractor {
public:
    /// It loads DETR's published `weights` when it first needs them.
    FeatureExtractor(Path weights, torch::Device device)
        : m_weights(std::move(weights)), m_device(device)
    {
    }

    bool isFor(const Path& weights, torch::Device device) const
    {
        return weights == m_weights && device == m_device;
    }

    /// From 8-bit RGB on the host, [1, H, W, 3].
    FrozenFeatures extract(const Tensor& image);
    /// The file in the user's cache that has an image's features as `model` views it. They are
    /// extracted unless they are there. Throws bad input if the image cannot be read.
    Path cache(const Path& image, const ModelDescription& model);

private:
    Path m_weights;
    torch::Device m_device;
    std::shared_ptr<Detector> m_detr;
};

enum class Maps { Wanted, Unwanted };
FrozenFeatures readFeatures(const Path& file, Maps maps);

} // namespace headroom::quick

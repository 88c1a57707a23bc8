#pragma once

#include "engine/neural/models/model.h"

namespace headroom {

/// Feature maps, finest first, at strides 8, 16 and 32.
using Features = std::vector<Tensor>;
inline constexpr std::int64_t finestStride = 8;

class Backbone : public torch::nn::Module {
public:
    /// Normalised [N, 3, H, W] -> features
    virtual Features forward(const Tensor& images) = 0;
    virtual std::vector<std::int64_t> featureChannels() const = 0;
    /// Stops the first `count` stages from learning. The stem is the first.
    virtual void freezeStages(int count) = 0;
    /// What one of this module's tensors is called in its published weights.
    virtual std::string publishedName(const std::string& tensorName) const = 0;
};

class Neck : public torch::nn::Module {
public:
    virtual Features forward(const Features& features) = 0;
};

/// A head owns its targets, its loss and its decoding. See `Model` for the contracts.
class Head : public torch::nn::Module {
public:
    virtual NamedTensors losses(const Features& features, std::span<const Target> targets,
                                const BatchCensus& batch) = 0;
    virtual std::vector<Detection> detect(const Features& features, double threshold) = 0;
};

/// Backbone, neck and head. Tensors that belong to particular classes have "classifier" in their
/// names, so that a run with other classes can start from all the rest.
class Detector : public Model {
public:
    Detector(std::shared_ptr<Backbone> backbone, std::shared_ptr<Neck> neck,
             std::shared_ptr<Head> head);

    NamedTensors losses(const Tensor& images, std::span<const Target> targets,
                        const BatchCensus& batch) override;
    std::vector<Detection> detect(const Tensor& image, double threshold) override;

    Backbone& backbone() { return *m_backbone; }

    static constexpr std::string_view backbonePrefix = "backbone.";

private:
    Features features(const Tensor& images);

    std::shared_ptr<Backbone> m_backbone;
    std::shared_ptr<Neck> m_neck;
    std::shared_ptr<Head> m_head;
    Tensor m_pixelMean;
    Tensor m_pixelDeviation;
};

} // namespace headroom

#pragma once

#include "engine/neural/layers/output_convs.h"
#include "engine/neural/models/detector.h"

// SSD (Liu et al., 2016), laid out as in TensorFlow's configuration for MobileNet.
namespace headroom::ssd {

/// Adds four ever coarser maps to those at strides 16 and 32.
class SsdExtras : public Neck {
public:
    explicit SsdExtras(std::vector<std::int64_t> inputChannels);

    Features forward(const Features& features) override;
    const std::vector<std::int64_t>& featureChannels() const { return m_channels; }

private:
    std::vector<std::int64_t> m_channels;
    Layers m_steps;
};

/// Each map predicts classes and offsets for anchors of its own scale, from a tenth of the input to
/// nearly all of it. It learns from the hardest three negatives per positive of each image.
class SsdHead : public Head {
public:
    SsdHead(const std::vector<std::int64_t>& channels, std::int64_t classes);

    NamedTensors losses(const Features& features, std::span<const Target> targets,
                        const BatchStats& batch) override;
    Candidates candidates(const Features& features) override;
    PostprocessOptions postprocessOptions() const override;
    std::vector<Tensor> classParameters() const override { return parametersOf(m_classifiers); }
    void fitTo(const DatasetStats& data) override;

private:
    /// -> [P, 4]
    Tensor anchorsOf(const Features& features) const;

    Layers m_classifiers;
    Layers m_regressors;
    Tensor m_side; ///< What the anchors' scales are shares of.
};

} // namespace headroom::ssd

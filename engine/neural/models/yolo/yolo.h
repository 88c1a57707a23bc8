#pragma once

#include "engine/neural/layers/buffer_cache.h"
#include "engine/neural/layers/output_convs.h"
#include "engine/neural/models/detector.h"

// YOLOv3 (Redmon and Farhadi, 2018), on features at strides 8, 16 and 32.
namespace headroom::yolo {

/// From the coarsest map to the finest, each is joined with the last and refined by five
/// convolutions. It halves their channels.
class YoloNeck : public Neck {
public:
    explicit YoloNeck(const std::vector<std::int64_t>& channels);

    Features forward(const Features& features) override;

private:
    Layers m_refiners;
    Layers m_reducers; ///< For the map that is coarser than the one at the same index.
};

/// Nine anchors, three to a map. An object is learnt by the anchor that is most like it in shape,
/// in the cell of its centre.
class YoloHead : public Head {
public:
    /// `channels` are those that the neck was given.
    YoloHead(const std::vector<std::int64_t>& channels, std::int64_t classes);

    NamedTensors losses(const Features& features, std::span<const Target> targets,
                        const BatchStats& batch) override;
    Candidates candidates(const Features& features) override;
    PostprocessOptions postprocessOptions() const override;
    std::vector<Tensor> classParameters() const override { return parametersOf(m_classifiers); }
    void fitTo(const DatasetStats& data) override;

private:
    /// -> [N, P, 5 + classes]: x, y, width, height, objectness, classes.
    Tensor forward(const Features& features) const;

    Layers m_towers;
    Layers m_regressors;
    Layers m_classifiers;
    Tensor m_anchorSizes; ///< [9, 2], smallest first.
    BufferCache<Tensor> m_anchorSizesOnHost;
};

} // namespace headroom::yolo

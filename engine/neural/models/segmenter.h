#pragma once

#include "engine/neural/models/network.h"
#include "engine/postprocessing/label_maps.h"

namespace headroom {

/// A network that gives each pixel a class.
class Segmenter : public Network {
public:
    using Network::Network;

    /// -> [N, H / LogitMap::stride, W / LogitMap::stride, classes + 1], the background last
    virtual Tensor logits(const Tensor& images) = 0;

    /// On the host. They do not depend on the other images.
    std::vector<LogitMap> logitMaps(const Tensor& images);
    /// The label maps of the inputs as they are. The cutoff has no effect.
    std::vector<std::vector<Detection>> detect(const Tensor& images, ScoreCutoff cutoff) override;
    NamedTensors rawOutputs(const Tensor& images) override { return {{"logits", logits(images)}}; }
};

} // namespace headroom

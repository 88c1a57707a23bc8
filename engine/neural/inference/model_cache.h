#pragma once

#include "engine/imaging/fingerprinting.h"
#include "engine/jobs/model_source.h"
#include "engine/neural/inference/predictor.h"
#include "engine/neural/quick/feature_extractor.h"

namespace headroom {

/// Loads a model in any format, and keeps the latest.
class ModelCache {
public:
    /// It loads anew if the source, its file or the device has changed. The result lasts until
    /// then.
    const Predictor::Pass& passFor(const ModelSource& source, torch::Device device);
    /// The one that all quick models share.
    const std::shared_ptr<quick::FeatureExtractor>& extractorFor(const Path& weights,
                                                                 torch::Device device);

private:
    using Key = std::tuple<ModelSource, FileStamp, torch::Device>;

    std::optional<Key> m_key;
    Predictor::Pass m_pass;
    std::shared_ptr<quick::FeatureExtractor> m_extractor;
};

} // namespace headroom

#pragma once

#include "engine/catalogue/catalogue.h"

namespace headroom {

struct RecommendationInputs {
    Bytes memory = 0; ///< That is free on the device.
    bool onCard = false;
    std::optional<std::int64_t> trainImages;
};

struct Recommendation {
    std::string model;
    std::string reason; ///< A sentence.
};

/// Whether the model's footprint fits. A plan has the exact answer for one dataset and size.
bool isLikelyToFit(const CatalogueEntry& model, const RecommendationInputs& given);

/// Chooses among the models whose published weights have been tried, without probing any.
Recommendation recommendModel(const RecommendationInputs& given);

} // namespace headroom

#pragma once

#include "engine/dataset/dataset.h"
#include "engine/jobs/events.h"
#include "engine/planning/recommendation.h"

namespace headroom {

/// For `recommendModel`: the device that a run would choose, or else a card with `forCard` free.
/// `dataset` may be null.
RecommendationInputs recommendationInputsOf(const Dataset* dataset,
                                            std::optional<Bytes> forCard = {});

struct Diagnosis {
    std::vector<DeviceInfo> devices;
    std::map<std::string, std::string> versions;
    Path weightsFolder;
    std::vector<std::string> problems;
    std::vector<CheckEvent> checks; ///< Of the self-test, if it was run.

    bool isSound() const;
    /// Plain text, to paste into a bug report.
    std::string report() const;
};

/// Starts a worker and has it compute. A worker that cannot is a problem in the result rather
/// than an error.
Diagnosis diagnose();

} // namespace headroom

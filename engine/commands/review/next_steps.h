#pragma once

#include "engine/commands/review/evaluate.h"
#include "engine/jobs/history.h"

namespace headroom {

/// What is known of how a run was trained.
struct TrainingEvidence {
    InputView view;
    std::map<std::string, std::size_t> objectsByClass; ///< In its train split, by today's names.
    std::vector<ValidationEvent> validations;

    static TrainingEvidence of(const RunExaminer& run);
};

/// Sentences on what would help the model most, each with its evidence. Those that concern the most
/// mistakes come first, and there is always one.
std::vector<std::string> nextStepsFor(const SplitPredictions& predictions, const Review& review,
                                      const TrainingEvidence& training);

} // namespace headroom

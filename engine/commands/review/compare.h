#pragma once

#include "engine/commands/review/evaluate.h"
#include "engine/metrics/bootstrap.h"

namespace headroom {

/// Something that two runs did not have in common.
struct RunDifference {
    std::string subject;
    std::array<std::string, 2> values;
};

/// Two runs on the same images and labels: those of a split that neither has learnt.
struct RunComparison {
    struct Side {
        std::string name;
        SplitPredictions predictions;
        Review review;                    ///< At its own best threshold.
        std::vector<Mistake> ownMistakes; ///< Those that the other run does not make.
    };

    std::array<Side, 2> sides;
    ScoreGap gap;
    std::vector<RunDifference> inData;
    std::vector<RunDifference> inSettings;

    /// A few sentences on which is better, and how sure that is.
    std::string verdict() const;
};

/// `current` are the labels of their project. Runs of different tasks are compared by their boxes.
RunComparison compareRuns(RunExaminer& first, RunExaminer& second, const Dataset& current,
                          Split split, const Monitor& monitor);

/// The settings whose values are not all the same, with the value of each.
std::vector<std::pair<std::string, std::vector<std::string>>>
differingSettings(const std::vector<Settings>& all);

} // namespace headroom

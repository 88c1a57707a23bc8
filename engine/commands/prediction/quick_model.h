#pragma once

#include "engine/commands/prediction/prediction_session.h"
#include "engine/jobs/quick_score.h"

// The quick model, which is learnt from a project's labels so far with no run.
namespace headroom {

/// What stands for it where a run could be named.
inline constexpr const char* quickModelName = "quick";

/// A copy of what it learns from, so that the dataset may be edited meanwhile.
struct QuickLabels {
    ModelDescription model;
    std::vector<QuickExample> examples;

    /// Of a large project it takes the images in `latest` first, and then some of every class. It
    /// leaves out the test split.
    static QuickLabels of(const Dataset& dataset, const std::vector<ImageId>& latest = {});

    std::size_t labelledImages() const;
    /// The same text for the same labels, in whatever order the images are.
    std::string key() const;
};

struct QuickModel {
    ModelSource source;
    QuickScore score;

    /// A sentence on how good it is so far.
    std::string describe() const;
};

/// Learns it, unless the cache has the one for those labels. With too few of them, it prepares
/// their images for later and returns nothing.
std::optional<QuickModel> tryToLearn(PredictionSession& session, const QuickLabels& labels,
                                     const Monitor& monitor);
/// The same, but too few labels are bad input.
QuickModel learnQuickModel(PredictionSession& session, const QuickLabels& labels,
                           const Monitor& monitor);

} // namespace headroom

#pragma once

#include "engine/commands/prediction/quick_model.h"
#include "engine/core/monitor.h"
#include "engine/dataset/edit.h"
#include "engine/options/resources.h"
#include "engine/postprocessing/detection.h"

#include <map>

namespace headroom {

/// It holds copies, so that the dataset may be edited while it is answered.
struct SuggestionRequest {
    Path run; ///< As `ModelLookup` takes it, or `quickModelName`.
    std::vector<ObjectClass> classes;
    PixelMapping mapping;
    std::vector<std::pair<ImageId, Path>> images;
    PredictionResources resources;
    /// For the quick model: its labels, or the model itself if it has been learnt.
    std::variant<std::monostate, QuickLabels, QuickModel> quick;
    /// The kind that most labels have. The quick model's boxes are outlined to match.
    ShapeKind kind = ShapeKind::Box;
};

ShapeKind usualKindOf(const Dataset& dataset);
SuggestionRequest suggestionRequest(const Path& run, const Dataset& dataset,
                                    const std::vector<ImageId>& ids);

/// What a model found, in its own classes.
struct SuggestionResults {
    std::vector<std::string> classes;
    std::map<ImageId, std::vector<Detection>> found;
    /// The project's when it was asked, if it had any. They may be renamed while it is answered.
    std::vector<ObjectClass> asked;
    std::vector<Skeleton> skeletons; ///< As in `ModelDescription`.
    std::string source;              ///< As in `Suggestion`.
    std::string verdict;             ///< On the quick model, if that was asked.

    Skeleton skeletonOf(std::size_t label) const
    {
        return label < skeletons.size() ? skeletons[label] : Skeleton();
    }
};

/// A predicted shape whose keypoints are visible where the model has found them, and otherwise not
/// labelled.
Shape withKeypointsAsLabels(const Shape& found);

inline constexpr double weakestSuggestion = tailScore;

/// Classes that cannot be suggested get a notice. If it is cancelled, it returns the images that
/// are done, unless there are none.
SuggestionResults suggestObjects(PredictionSession& session, const SuggestionRequest& request,
                                 const Monitor& monitor);

/// Replaces those images' suggestions. Classes are matched by their current names, and those that
/// the project lacks are left out. But a project with no classes takes those that the model is sure
/// of, with ids from `freeId` on.
Edit offerSuggestions(const Dataset& dataset, ClassId freeId, const SuggestionResults& suggestions);

} // namespace headroom

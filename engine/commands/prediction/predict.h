#pragma once

#include "engine/commands/prediction/prediction_session.h"
#include "engine/commands/prediction/result_filter.h"

namespace headroom {

/// As `ModelLookup` finds it. A project stands for its quick model.
ModelSource modelNamedBy(PredictionSession& session, const Path& run, const Monitor& monitor);

/// The images and videos among `inputs`, and the images in those that are folders. Only their
/// files and names are set.
std::vector<FrameResult> listImages(const std::vector<Path>& inputs, const Monitor& monitor);

struct PredictRequest {
    ModelSource model;
    std::vector<Path> inputs;
    ResultSelection selection;
    PredictionResources resources;
};

/// Passes on each image and then each video's frames, as they are done. If it is cancelled or
/// fails, all that was done has been passed on when it throws.
///
/// An unreadable image in a folder is skipped with a notice; one that was named is an error. A
/// damaged video gives the frames before the damage, and a notice.
void predictEach(PredictionSession& session, const PredictRequest& request, const Monitor& monitor,
                 const FrameReceiver& receive);

} // namespace headroom

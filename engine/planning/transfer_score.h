#pragma once

#include "engine/dataset/dataset.h"
#include "engine/postprocessing/detection.h"

#include <span>

namespace headroom {

/// An image with its labels, and what a model that knows only COCO's classes finds in it.
struct CocoSighting {
    const Image* image = nullptr;
    std::vector<Detection> detections; ///< Their labels index `cocoClasses()`.
};

/// How well that model already does the user's job, as an AP50 in which each class counts by its
/// number of objects.
///
/// A COCO class stands for the class of the same name. Any other stands for the classes that it
/// lands on in the other images, as often as it does there. So raccoons that are taken for cats
/// score well, but six kinds of playing card that are all taken for books do not.
double transferScore(std::span<const CocoSighting> sightings, const Dataset& dataset);

} // namespace headroom

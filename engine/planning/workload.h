#pragma once

#include "engine/core/units.h"
#include "engine/dataset/dataset.h"
#include "engine/options/settings.h"

namespace headroom {

/// What a dataset and its augmentation ask of a run. Sizes are those of the worst case, and
/// amounts of work those of the average.
struct Workload {
    Size canvas;
    std::int64_t canvases = 1;    ///< How many sizes the steps come in. `canvas` is the largest.
    double meanShareOfCanvas = 1; ///< The pixels of the average step, to those of `canvas`.
    std::int64_t steps = 0;
    std::int64_t maxObjects = 0; ///< In one sample.

    Bytes labels = 0;         ///< The dataset, and the detections that a validation gathers.
    Bytes target = 0;         ///< The masks, keypoints or rotated boxes of one sample.
    Bytes loading = 0;        ///< What one thread holds while it makes a sample.
    Bytes cacheable = 0;      ///< The training images that the run reads, at training size.
    Bytes cacheUnit = 1;      ///< One of them.
    double decodedPixels = 0; ///< Per sample with no cache, as so many of a JPEG's.

    struct Validation {
        std::int64_t count = 0; ///< In the run.
        std::int64_t passes = 0;
        std::int64_t pixels = 0; ///< Of all passes.
        double decodedPixels = 0;
        std::int64_t mostPixels = 0; ///< Of one pass.
        std::int64_t shapes = 0;
        std::int64_t mostAtOnce =
            1;             ///< The images, or tiles of one image, that could share a pass.
        Bytes loading = 0; ///< What one thread holds while it makes an input.
        Bytes largestFrame = 0;
        Bytes detections = 0; ///< Of one image, while its tiles are merged. Part of `labels`.
        Bytes cacheable = 0;  ///< All inputs, if they are needed more than once.
    } validation;
};

/// `dataset` must have labelled train images. Reads the headers of a few of the largest files.
Workload workloadOf(const Dataset& dataset, const Settings& settings);

} // namespace headroom

#pragma once

#include "engine/postprocessing/detection.h"

#include <span>

namespace headroom {

/// How far apart two detections of one class may be, and still be the same.
struct Tolerance {
    double pixels = 0.5; ///< At any side, keypoint or corner.
    double score = 0.005;
    double maskIou = 0.9;
};

/// How well two ways of running one model agree, gathered an image at a time.
struct Agreement {
    std::int64_t compared = 0;
    std::int64_t differing = 0; ///< Those that have no counterpart within the tolerance.
    double maxBoxError = 0;     ///< Among the others, in pixels.
    double maxScoreError = 0;
    std::optional<double> leastMaskIou;  ///< If any has a mask.
    std::optional<double> maxPointError; ///< If any has keypoints or a rotated box.
    std::int64_t pixels = 0;             ///< Of the label maps that were compared.
    std::int64_t samePixels = 0;

    /// Seeks counterparts, both ways, for the detections that reach `threshold` and for the best
    /// few in any case. Both lists are best first and go down to `scoringThreshold`, so a score
    /// just beside `threshold` finds its counterpart.
    void addImage(std::span<const Detection> ours, std::span<const Detection> theirs,
                  double threshold, Tolerance tolerance = {});
    /// For the label maps of an image, as stuff. Nothing else is compared then.
    void addLabelMaps(std::span<const Detection> ours, std::span<const Detection> theirs,
                      Size image);
    /// The share of the pixels that have the same label, if any were compared.
    std::optional<double> pixelAgreement() const;

    /// Where two scores or overlaps tie, rounding decides which box survives suppression. So one in
    /// a hundred may differ, or one pair. Of the pixels, one in a thousand may.
    bool holds() const;

private:
    /// Whether their other parts agree too, as their boxes and scores do.
    bool addPair(const Detection& one, const Detection& other, Tolerance tolerance);
};

} // namespace headroom

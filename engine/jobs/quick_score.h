#pragma once

#include "engine/weights/safetensors.h"

namespace headroom {

/// With fewer labelled images, nothing is left to check a quick model on.
inline constexpr std::size_t leastQuickExamples = 3;

/// How a quick model did on labelled images that were held out from it.
struct QuickScore {
    bool isDense = false; ///< Which of its two heads did better.
    double ap50 = 0;
    std::size_t images = 0; ///< That it has learnt from in the end.

    /// Below this, correcting its suggestions is more work than drawing.
    bool isUseful() const { return ap50 >= 0.3; }

    static QuickScore of(const Metadata& metadata);
    Metadata toMetadata() const;
};

} // namespace headroom

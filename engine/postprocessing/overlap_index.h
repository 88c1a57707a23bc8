#pragma once

#include "engine/postprocessing/detection.h"

#include <span>

namespace headroom {

/// Finds the detections that overlap a given one, without looking at those that are far from it.
class OverlapIndex {
public:
    /// Two detections overlap if they have one class and an IoU above `maxIou`, which is from 0 to
    /// 1. `ranked` must outlive the index.
    OverlapIndex(std::span<const Detection> ranked, double maxIou);

    /// The places of those that overlap the one at `place`, from that place on and in no order.
    /// They last until the next call.
    std::span<std::size_t> overlapsFrom(std::size_t place);

private:
    struct Entry {
        double left = 0;
        double top = 0;
        double right = 0;
        double bottom = 0;
        std::size_t place = 0;
    };

    /// Boxes of one class whose tops are close together.
    struct Strip {
        int label = 0;
        double firstTop = 0;
        double lastTop = 0;
        std::vector<Entry> entries; ///< From left to right.
    };

    void search(const Strip& strip, std::size_t place);

    std::span<const Detection> m_ranked;
    double m_maxIou;
    std::vector<Strip> m_strips; ///< By class, and then from top to bottom.
    std::vector<std::size_t> m_found;
};

} // namespace headroom

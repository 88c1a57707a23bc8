#pragma once

#include "engine/core/random.h"
#include "engine/postprocessing/detection.h"

namespace headroom::test {

/// What a detector makes of a 640 px input: boxes scattered around its objects.
struct CandidateScene {
    std::size_t candidates = 6000;
    std::size_t objects = 100;
    std::size_t classes = 1;
    Size largestObject{100, 100};
    double scatter = 0.3; ///< Of a box's sides, as a share of its object's size.

    /// Best first.
    std::vector<Detection> draw(Random& random) const
    {
        std::vector<Box> truths(objects);
        for (Box& truth : truths) {
            const double width = random.uniform(0.3, 1) * largestObject.width;
            const double height = random.uniform(0.3, 1) * largestObject.height;
            truth = {random.uniform(0, 640 - width), random.uniform(0, 640 - height), width,
                     height};
        }
        const auto stray = [&](double length) {
            return random.uniform(-scatter, scatter) * length;
        };
        std::vector<Detection> ranked;
        for (double score = 1; ranked.size() < candidates; score *= 0.999) {
            const Box& truth = truths[random.index(objects)];
            ranked.push_back(
                {Box::spanning(
                     {truth.x + stray(truth.width), truth.y + stray(truth.height)},
                     {truth.right() + stray(truth.width), truth.bottom() + stray(truth.height)}),
                 static_cast<int>(random.index(classes)), score});
        }
        return ranked;
    }
};

} // namespace headroom::test

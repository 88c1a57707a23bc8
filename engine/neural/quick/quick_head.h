#pragma once

#include "engine/jobs/quick_score.h"
#include "engine/loader/target.h"
#include "engine/neural/boxes/candidates.h"
#include "engine/neural/device/device.h"
#include "engine/neural/quick/feature_extractor.h"

namespace headroom::quick {

/// An image to learn from, in its input's pixels.
struct Lesson {
    FrozenFeatures features;
    Target target;
    std::vector<Box> rejected; ///< As in `QuickExample`.
};

using Lessons = std::vector<const Lesson*>;

/// The part of a quick model that is learnt. It works on the CPU.
class QuickHead : public torch::nn::Module {
public:
    /// From a file that `save` wrote.
    static std::shared_ptr<QuickHead> load(const Path& file, std::int64_t classes);
    void save(const Path& file, const QuickScore& score) const;

    std::vector<Detection> detect(const FrozenFeatures& features, ScoreCutoff cutoff);
    /// Shifts all scores, so that this one becomes a half.
    void calibrate(double threshold);

protected:
    explicit QuickHead(double maxIou)
        : m_maxIou(maxIou), m_shift(register_parameter("shift", torch::zeros({1}), false))
    {
    }

    virtual Candidates candidates(const FrozenFeatures& features) = 0;

private:
    double m_maxIou;
    Tensor m_shift;
};

} // namespace headroom::quick

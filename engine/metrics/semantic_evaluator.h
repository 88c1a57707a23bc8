#pragma once

#include "engine/geometry/label_map.h"
#include "engine/metrics/review.h"

namespace headroom {

/// Scores label maps by "miou", "pixel_accuracy" and "boundary_f", over the pixels of all images
/// together. Truths are bitmaps of their image's size, one for each label, the background's too.
///
/// A mean is over the classes that are labelled or predicted, and the background if it is labelled.
class SemanticEvaluator : public Evaluator {
public:
    /// A boundary pixel is right if the other map has one of its class this near, in pixels.
    static constexpr int boundaryTolerance = 3;

    explicit SemanticEvaluator(std::vector<std::string> classNames);

    void process(std::span<const GroundTruth> truths,
                 std::span<const Detection> detections) override;
    Scores evaluate() const override;
    std::vector<double> primaryOfEach(std::span<const Resample> resamples) const override;

    /// Pixels, as in `Review`.
    const std::vector<std::vector<std::size_t>>& confusion() const { return m_confusion; }

private:
    struct Boundary {
        double pixels = 0;
        double matched = 0;
    };

    /// Of one class in one image, in pixels.
    struct Overlap {
        std::size_t image = 0;
        double both = 0;
        double either = 0;
    };

    static void matchBoundaries(const LabelMap& own, const LabelMap& other,
                                std::vector<Boundary>& byLabel);
    ClassScores scoresOf(std::size_t label) const;

    std::vector<std::string> m_names; ///< With the background's.
    std::vector<std::vector<std::size_t>> m_confusion;
    std::vector<std::size_t> m_regions;
    std::map<std::size_t, std::vector<Overlap>> m_overlaps; ///< By label.
    std::vector<Boundary> m_labelledBoundaries;
    std::vector<Boundary> m_predictedBoundaries;
    std::size_t m_images = 0;
};

/// Each image that has wrong pixels is one mistake, with those as its shape and their share as its
/// score. Its labels are the pair that is confused the most. There is no threshold and no curve.
Review reviewOfLabelMaps(std::span<const ImageResult> images,
                         const std::vector<std::string>& classes);

} // namespace headroom

#pragma once

#include "engine/metrics/evaluator.h"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace headroom {

/// How many detections count per image and class. That is COCO's 100 unless an image holds more
/// objects of one class, and then twice the most that any holds.
class DetectionLimit {
public:
    static constexpr std::size_t usual = 100;

    static std::size_t of(std::span<const Image* const> images, const Dataset& dataset);

    void addImage(std::span<const GroundTruth> truths);
    std::size_t value() const { return m_densest > usual ? 2 * m_densest : usual; }

private:
    std::size_t m_densest = 0;
};

/// COCO's twelve metrics: "ap" and "ap50", and the others as details.
class CocoEvaluator : public Evaluator {
public:
    CocoEvaluator(const std::vector<std::string>& classNames, std::size_t maxDetections,
                  Similarity similarity = boxSimilarity);

    /// Detections with equal scores rank in the order in which they were added.
    void process(std::span<const GroundTruth> truths,
                 std::span<const Detection> detections) override;
    Scores evaluate() const override;

private:
    static constexpr std::size_t iouCount = 10;
    enum Area : std::size_t { All, Small, Medium, Large, AreaCount };

    struct Judged {
        double score = 0;
        std::size_t rankInImage = 0;
        std::array<std::array<MatchResult, iouCount>, AreaCount> verdicts{};
    };

    struct Tally {
        std::string name;
        std::array<std::size_t, AreaCount> truths{};
        std::vector<Judged> detections;
    };

    /// One class's average precision and final recall at each IoU. Empty if it has no truths.
    struct Curves {
        std::vector<double> precision;
        std::vector<double> recall;
    };

    void addClass(Tally& tally, std::span<const GroundTruth> truths,
                  std::span<const Detection> ranked) const;
    static Curves curvesOf(const Tally& ranked, Area area, std::size_t perImage);

    std::vector<Tally> m_tallies;
    std::size_t m_maxDetections;
    Similarity m_similarity;
    std::size_t m_images = 0;
};

} // namespace headroom

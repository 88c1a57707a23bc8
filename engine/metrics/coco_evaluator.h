#pragma once

#include "engine/metrics/matching.h"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace headroom {

/// COCO's value for a figure that has no true boxes to be measured on.
inline constexpr double notMeasured = -1;

struct ClassScores {
    std::string name;
    std::size_t boxes = 0;
    double ap = notMeasured;
    double ap50 = notMeasured;
};

struct Scores {
    double ap = notMeasured;
    double ap50 = notMeasured;
    double ap75 = notMeasured;
    double apSmall = notMeasured;
    double apMedium = notMeasured;
    double apLarge = notMeasured;
    double ar1 = notMeasured;
    double ar10 = notMeasured;
    double ar100 = notMeasured;
    double arSmall = notMeasured;
    double arMedium = notMeasured;
    double arLarge = notMeasured;
    std::vector<ClassScores> classes;
    std::size_t maxDetections = 0; ///< That counted, per image and class.
    std::size_t images = 0;

    std::size_t boxes() const;
    /// They rest on too little to tell a better model from a luckier one.
    bool areRough() const { return images < 10 || boxes() < 30; }
    /// Where the AP on other such images would probably lie. A rule of thumb: Wilson's 95%
    /// interval, for the geometric mean of the numbers of images and of boxes.
    std::pair<double, double> apRange() const;
    /// A sentence, or nothing unless they are rough.
    std::string describeRoughness() const;
};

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

/// COCO's twelve box scores, gathered an image at a time.
class CocoEvaluator {
public:
    CocoEvaluator(const std::vector<std::string>& classNames, std::size_t maxDetections);

    /// What finding nothing in the images scores, which tells what any score of them rests on.
    static Scores ofNothingIn(std::span<const Image* const> images, const Dataset& dataset);

    /// Detections with equal scores rank in the order in which they were added.
    void addImage(std::span<const GroundTruth> truths, std::span<const Detection> detections);
    Scores scores() const;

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

    static void addClass(Tally& tally, std::span<const GroundTruth> truths,
                         std::span<const Detection> ranked);
    static Curves curvesOf(const Tally& ranked, Area area, std::size_t perImage);

    std::vector<Tally> m_tallies;
    std::size_t m_maxDetections;
    std::size_t m_images = 0;
};

} // namespace headroom

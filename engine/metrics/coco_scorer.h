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
};

/// COCO's twelve box scores, gathered an image at a time.
class CocoScorer {
public:
    explicit CocoScorer(const std::vector<std::string>& classNames);

    /// Detections with equal scores rank in the order in which they were added.
    void addImage(std::span<const Truth> truths, std::span<const Detection> detections);
    Scores scores() const;

private:
    static constexpr std::size_t iouCount = 10;
    enum Area : std::size_t { All, Small, Medium, Large, AreaCount };

    struct Judged {
        double score = 0;
        std::size_t rankInImage = 0;
        std::array<std::array<Verdict, iouCount>, AreaCount> verdicts{};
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

    static void addClass(Tally& tally, std::span<const Truth> truths,
                         std::vector<Detection> detections);
    static Curves curvesOf(const Tally& ranked, Area area, std::size_t perImage);

    std::vector<Tally> m_tallies;
};

} // namespace headroom

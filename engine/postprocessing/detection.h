#pragma once

#include "engine/geometry/shape.h"

namespace headroom {

struct Detection {
    Shape shape;
    int label = 0; ///< The position of the class in the model's list.
    double score = 0;

    bool operator==(const Detection&) const = default;
};

/// The lowest score worth keeping when detections are to be scored: AP needs the long tail.
inline constexpr double scoringThreshold = 0.001;
/// Below this lies that tail, which is of little use but for AP.
inline constexpr double tailScore = 0.05;
/// For a prediction that names none.
inline constexpr double defaultThreshold = 0.3;

/// Which detections are wanted.
struct ScoreCutoff {
    double least = 0;
    /// Limits on the number of candidates and detections drop nothing from this score on.
    double uncapped = 0;

    /// All that reach `threshold`, however many they are.
    static constexpr ScoreCutoff at(double threshold)
    {
        return {threshold, std::min(threshold, tailScore)};
    }
    /// All above the tail, and as much of that as the limits allow.
    static constexpr ScoreCutoff forScoring() { return {scoringThreshold, tailScore}; }

    /// A weak piece can complete a strong one, so the threshold waits until tiles are merged.
    constexpr ScoreCutoff forTiles() const { return {std::min(least, scoringThreshold), uncapped}; }

    bool operator==(const ScoreCutoff&) const = default;
};

} // namespace headroom

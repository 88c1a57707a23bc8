#pragma once

#include "engine/metrics/coco_evaluator.h"

namespace headroom {

/// One image's labels, and what a model found in it, best first.
struct ImageResult {
    std::vector<GroundTruth> truths;
    std::vector<Detection> detections;
};

struct CurvePoint {
    double threshold = 0;
    double precision = 0;
    double recall = 0;
};

/// A place where model and labels disagree.
struct Mistake {
    enum class Kind { Miss, FalseAlarm, WrongClass, LikelyLabelMistake };
    static constexpr int none = -1;

    Kind kind = Kind::Miss;
    std::size_t image = 0;
    Shape shape;
    int labelled = none;
    int predicted = none;
    double score = 0;
};

/// As JSON spells it, such as "false_alarm".
std::string nameOf(Mistake::Kind kind);

/// A cell of the confusion matrix, off its diagonal. Either label may be `Mistake::none`.
struct ConfusedPair {
    int labelled = Mistake::none;
    int predicted = Mistake::none;
    std::size_t count = 0;
    double share = 0; ///< Of its row.

    bool areBothClasses() const { return labelled != Mistake::none && predicted != Mistake::none; }
};

/// Where a model goes wrong. Apart from `scores`, a detection is right from a similarity of 0.5.
struct Review {
    Scores scores;
    std::vector<std::vector<CurvePoint>> curves; ///< For each class, by falling threshold.
    CurvePoint suggested; ///< The threshold with the best F1 over all classes.
    double threshold = 0; ///< What the rest is counted at.
    /// [labelled][predicted], with one more of each for background.
    std::vector<std::vector<std::size_t>> confusion;
    std::vector<Mistake> mistakes; ///< The most confident first.

    /// Pairs of two classes come first, and then the commonest.
    std::vector<ConfusedPair> confusedPairs() const;
};

/// At `threshold`, or else at the suggested one.
Review reviewOf(std::span<const ImageResult> images, const std::vector<std::string>& classes,
                const Protocol& protocol, std::optional<double> threshold = {});

} // namespace headroom

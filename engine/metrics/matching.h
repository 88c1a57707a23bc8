#pragma once

#include "engine/dataset/dataset.h"
#include "engine/postprocessing/detection.h"

#include <cstdint>
#include <span>
#include <vector>

namespace headroom {

struct GroundTruth {
    /// The label of an ignored region, which is a crowd of every class.
    static constexpr int anyLabel = -1;

    Shape shape;
    int label = 0;
    double area = 0; ///< Decides small, medium or large. COCO files give the mask's area here.
    bool crowd = false;
    bool difficult = false;
    /// It has only a box, where masks or keypoints are scored. One detection of it is not judged.
    bool boxOnly = false;

    /// Whether a detector is expected to find it.
    bool counts() const { return !crowd && !difficult && !boxOnly; }
    bool concerns(int detected) const { return label == detected || label == anyLabel; }
};

/// Stuff counts as a crowd.
std::vector<GroundTruth> groundTruthOf(const Image& image, const Dataset& dataset);

/// How detections are compared with labels. protocols.h has one for each kind of shape.
struct Protocol {
    /// How well a detection covers an object, from 0 to 1.
    double (*similarity)(const Shape& detected, const GroundTruth& truth) = nullptr;
    /// What makes an object small, medium or large.
    double (*areaOf)(const Shape& shape) = nullptr;
    /// The detections that count per image and class, unless the labels are denser.
    std::size_t usualLimit = 100;
    /// COCO's keypoint metrics give recall by similarity, and nothing for small objects.
    bool hasKeypointMetrics = false;
};

struct AreaRange {
    double least = 0;
    double most = 0;

    bool contains(double area) const { return area >= least && area <= most; }
    bool counts(const GroundTruth& truth) const { return truth.counts() && contains(truth.area); }
};

enum class MatchResult : std::uint8_t { TruePositive, FalsePositive, Ignored };

/// COCO's greedy matching, for one class in one image.
class Matcher {
public:
    static constexpr double leastIou = 0.5;

    /// `detections` must be sorted, best first. `truths` must outlive the matcher.
    Matcher(std::span<const GroundTruth> truths, std::span<const Detection> detections,
            const Protocol& protocol);

    /// One result per detection, at a `minIou` of `leastIou` or more. A detection is ignored if it
    /// matches a truth that does not count, or if it matches nothing and is itself outside `range`.
    std::vector<MatchResult> judge(double minIou, AreaRange range) const;

private:
    struct Overlap {
        std::size_t truth = 0;
        double iou = 0;
    };

    std::span<const GroundTruth> m_truths;
    std::vector<double> m_areas;                  ///< Of the detections.
    std::vector<std::vector<Overlap>> m_overlaps; ///< For each detection, those from `leastIou` on.
};

} // namespace headroom

#pragma once

#include "engine/dataset/dataset.h"
#include "engine/dataset/detection.h"

#include <cstdint>
#include <span>
#include <vector>

namespace headroom {

struct Truth {
    Box box;
    int label = 0;
    double area = 0; ///< Decides small, medium or large. COCO files give the mask's area here.
    bool crowd = false;
};

std::vector<Truth> truthsOf(const Image& image, const Dataset& dataset);

struct AreaRange {
    double least = 0;
    double most = 0;

    bool contains(double area) const { return area >= least && area <= most; }
    bool counts(const Truth& truth) const { return !truth.crowd && contains(truth.area); }
};

enum class Verdict : std::uint8_t { Hit, FalseAlarm, Ignored };

/// COCO's greedy matching, for one class in one image.
class Matcher {
public:
    /// `detections` must be sorted, best first. Both must outlive the matcher.
    Matcher(std::span<const Truth> truths, std::span<const Detection> detections);

    /// One verdict per detection. A detection is ignored if it matches a crowd or a truth outside
    /// `range`, or if it matches nothing and is itself outside `range`.
    std::vector<Verdict> judge(double minIou, AreaRange range) const;

private:
    std::span<const Truth> m_truths;
    std::span<const Detection> m_detections;
    std::vector<double> m_overlaps; ///< [detection, truth]
};

} // namespace headroom

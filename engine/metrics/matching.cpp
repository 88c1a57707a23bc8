#include "engine/metrics/matching.h"

#include <optional>

namespace headroom {

std::vector<GroundTruth> groundTruthOf(const Image& image, const Dataset& dataset)
{
    std::vector<GroundTruth> truths;
    truths.reserve(image.annotations.size());
    for (const Annotation& annotation : image.annotations) {
        truths.push_back({annotation.shape, dataset.labelOf(annotation.classId),
                          annotation.shape.box.area(),
                          annotation.crowd || annotation.shape.isStuff(), annotation.difficult});
    }
    for (const Box& region : image.ignoredRegions())
        truths.push_back({region, GroundTruth::anyLabel, region.area(), /*crowd=*/true});
    return truths;
}

Matcher::Matcher(std::span<const GroundTruth> truths, std::span<const Detection> detections,
                 const Protocol& protocol)
    : m_truths(truths)
{
    m_overlaps.reserve(detections.size());
    for (const Detection& detection : detections) {
        m_areas.push_back(protocol.areaOf(detection.shape));
        std::vector<Overlap>& own = m_overlaps.emplace_back();
        for (std::size_t truth = 0; truth < truths.size(); ++truth) {
            if (const double iou = protocol.similarity(detection.shape, truths[truth]);
                iou >= leastIou)
                own.push_back({truth, iou});
        }
    }
}

std::vector<MatchResult> Matcher::judge(double minIou, AreaRange range) const
{
    std::vector<bool> taken(m_truths.size());
    const auto claimBest = [&](std::size_t detection, bool counting) {
        std::optional<std::size_t> best;
        double bestIou = minIou;
        for (const auto& [truth, iou] : m_overlaps[detection]) {
            if (iou >= bestIou && !taken[truth] && range.counts(m_truths[truth]) == counting) {
                best = truth;
                bestIou = iou;
            }
        }
        if (best)
            taken[*best] = !m_truths[*best].crowd && !m_truths[*best].difficult;
        return best.has_value();
    };

    std::vector<MatchResult> verdicts;
    for (std::size_t detection = 0; detection < m_areas.size(); ++detection) {
        if (claimBest(detection, true))
            verdicts.push_back(MatchResult::TruePositive);
        else if (claimBest(detection, false) || !range.contains(m_areas[detection]))
            verdicts.push_back(MatchResult::Ignored);
        else
            verdicts.push_back(MatchResult::FalsePositive);
    }
    return verdicts;
}

} // namespace headroom

#include "engine/planning/transfer_score.h"

#include "engine/catalogue/coco_classes.h"
#include "engine/metrics/coco_evaluator.h"
#include "engine/postprocessing/nms.h"

#include <map>

namespace headroom {
namespace {

/// For each COCO class, the sum of its detections' scores by the label of the object that they hit.
using Hits = std::map<int, std::map<int, double>>;
constexpr int noObject = -1;

void addHits(Hits& hits, const CocoSighting& sighting, const Dataset& dataset, double sign)
{
    const std::vector<GroundTruth> truths = groundTruthOf(*sighting.image, dataset);
    for (const Detection& detection : sighting.detections) {
        int label = noObject;
        double best = Matcher::leastIou;
        for (const GroundTruth& truth : truths) {
            if (const double iou = boxSimilarity(detection.shape, truth);
                !truth.crowd && iou >= best)
                std::tie(label, best) = std::pair(truth.label, iou);
        }
        hits[detection.label][label] += sign * detection.score;
    }
}

/// How likely a detection with those hits is to be each label.
std::map<int, double> oddsFrom(std::map<int, double> hits)
{
    double total = 0.5; // As if it had missed once more, so that one lucky hit counts for less.
    for (const auto& [label, sum] : hits)
        total += sum;
    hits.erase(noObject);
    for (auto& [label, sum] : hits)
        sum /= total;
    return hits;
}

std::vector<Detection> translated(const std::vector<Detection>& detections, const Hits& elsewhere,
                                  const std::map<int, int>& namesakes)
{
    std::vector<Detection> own;
    for (const auto& [shape, cocoLabel, score] : detections) {
        const auto namesake = namesakes.find(cocoLabel);
        for (const auto& [label, odds] : namesake != namesakes.end()
                                             ? std::map<int, double>{{namesake->second, 1}}
                                             : oddsFrom(elsewhere.at(cocoLabel)))
            own.push_back({shape, label, score * odds});
    }
    // One object may have been found as several of COCO's classes.
    return nmsWithBoxVoting(
        std::move(own),
        {.maxIou = 0.7, .leastScore = scoringThreshold, .maxCount = boxProtocol.usualLimit});
}

} // namespace

double transferScore(std::span<const CocoSighting> sightings, const Dataset& dataset)
{
    const std::vector<std::string> classes = dataset.classNames();
    std::map<int, int> namesakes;
    for (int label = 0; const std::string& name : classes) {
        if (const std::optional<std::size_t> cocoLabel = indexOfClass(cocoClasses(), name))
            namesakes.emplace(static_cast<int>(*cocoLabel), label);
        ++label;
    }
    Hits all;
    for (const CocoSighting& sighting : sightings)
        addHits(all, sighting, dataset, 1);

    CocoEvaluator evaluator(classes, boxProtocol.usualLimit);
    for (const CocoSighting& sighting : sightings) {
        Hits elsewhere = all;
        addHits(elsewhere, sighting, dataset, -1);
        evaluator.process(groundTruthOf(*sighting.image, dataset),
                          translated(sighting.detections, elsewhere, namesakes));
    }
    const Scores scores = evaluator.evaluate();
    double sum = 0;
    for (const ClassScores& ofClass : scores.classes)
        sum += static_cast<double>(ofClass.objects) * ofClass.metrics.valueOf("ap50");
    return sum / std::max(static_cast<double>(scores.objects()), 1.0);
}

} // namespace headroom

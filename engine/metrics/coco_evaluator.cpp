#include "engine/metrics/coco_evaluator.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

namespace headroom {
namespace {

constexpr std::array<AreaRange, 4> areaRanges{
    {{0, 1e10}, {0, 32 * 32}, {32 * 32, 96 * 96}, {96 * 96, 1e10}}};

/// Rounds as NumPy's linspace does: recalls such as 7/100 land exactly on these levels, and the
/// last bit decides on which side.
double level(double first, double last, std::size_t index, std::size_t count)
{
    const double step = (last - first) / static_cast<double>(count - 1);
    return index + 1 == count ? last : static_cast<double>(index) * step + first;
}

double mean(const std::vector<double>& values)
{
    if (values.empty())
        return notMeasured;
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The mean, over 101 levels of recall, of the best precision at that recall or above.
double averagePrecision(std::vector<double> precisionAtHit, const std::vector<double>& recallAtHit)
{
    constexpr std::size_t levels = 101;
    std::inclusive_scan(precisionAtHit.rbegin(), precisionAtHit.rend(), precisionAtHit.rbegin(),
                        std::ranges::max);
    double sum = 0;
    for (std::size_t index = 0; index < levels; ++index) {
        const auto reached = std::ranges::lower_bound(recallAtHit, level(0, 1, index, levels));
        if (reached != recallAtHit.end())
            sum += precisionAtHit[static_cast<std::size_t>(reached - recallAtHit.begin())];
    }
    return sum / levels;
}

} // namespace

std::size_t DetectionLimit::of(std::span<const Image* const> images, const Dataset& dataset,
                               const Protocol& protocol)
{
    DetectionLimit limit(protocol);
    for (const Image* image : images)
        limit.addImage(groundTruthOf(*image, dataset));
    return limit.value();
}

void DetectionLimit::addImage(std::span<const GroundTruth> truths)
{
    std::map<int, std::size_t> counts;
    for (const GroundTruth& truth : truths)
        m_densest = std::max(m_densest, counts[truth.label] += truth.crowd ? 0 : 1);
}

CocoEvaluator::CocoEvaluator(const std::vector<std::string>& classNames, std::size_t maxDetections,
                             const Protocol& protocol)
    : m_maxDetections(maxDetections), m_protocol(protocol)
{
    for (const std::string& name : classNames)
        m_tallies.push_back({name});
}

void CocoEvaluator::process(std::span<const GroundTruth> truths,
                            std::span<const Detection> detections)
{
    ++m_images;
    std::vector<Detection> ranked(detections.begin(), detections.end());
    std::ranges::stable_sort(ranked, std::greater(), &Detection::score);
    std::map<int, std::vector<Detection>> byLabel;
    for (const Detection& detection : ranked) {
        if (std::vector<Detection>& own = byLabel[detection.label]; own.size() < m_maxDetections)
            own.push_back(detection);
    }
    for (const GroundTruth& truth : truths)
        byLabel.try_emplace(truth.label);
    byLabel.erase(GroundTruth::anyLabel);

    for (const auto& [label, found] : byLabel) {
        std::vector<GroundTruth> own;
        std::ranges::copy_if(truths, std::back_inserter(own),
                             [label](const GroundTruth& truth) { return truth.concerns(label); });
        addClass(m_tallies.at(static_cast<std::size_t>(label)), own, found);
    }
}

void CocoEvaluator::addClass(Tally& tally, std::span<const GroundTruth> truths,
                             std::span<const Detection> ranked) const
{
    const auto image = static_cast<std::uint32_t>(m_images - 1);
    for (std::uint32_t rank = 0; rank < ranked.size(); ++rank)
        tally.detections.push_back({ranked[rank].score, rank, image});
    const std::span<Judged> added = std::span(tally.detections).last(ranked.size());

    const Matcher matcher(truths, ranked, m_protocol);
    for (std::size_t area = 0; area < AreaCount; ++area) {
        const AreaRange range = areaRanges[area];
        tally.truths[area] += static_cast<std::size_t>(std::ranges::count_if(
            truths, [&](const GroundTruth& truth) { return range.counts(truth); }));
        for (std::size_t iou = 0; iou < iouCount; ++iou) {
            const auto verdicts = matcher.judge(level(0.5, 0.95, iou, iouCount), range);
            for (Judged& judged : added)
                judged.verdicts[area][iou] = verdicts[judged.rankInImage];
        }
    }
    tally.imagesOfTruths.resize(tally.truths[All], image);
}

CocoEvaluator::Curves CocoEvaluator::curvesOf(const Tally& ranked, Area area, std::size_t perImage)
{
    Curves curves;
    if (ranked.truths[area] == 0)
        return curves;
    for (std::size_t iou = 0; iou < iouCount; ++iou) {
        std::vector<double> precision;
        std::vector<double> recall;
        double judged = 0;
        for (const Judged& detection : ranked.detections) {
            const MatchResult verdict = detection.verdicts[area][iou];
            if (detection.rankInImage >= perImage || verdict == MatchResult::Ignored)
                continue;
            ++judged;
            if (verdict == MatchResult::TruePositive) {
                const auto hits = static_cast<double>(recall.size() + 1);
                precision.push_back(hits / judged);
                recall.push_back(hits / static_cast<double>(ranked.truths[area]));
            }
        }
        curves.precision.push_back(averagePrecision(std::move(precision), recall));
        curves.recall.push_back(recall.empty() ? 0 : recall.back());
    }
    return curves;
}

double CocoEvaluator::Curves::ap(const Curves& curves)
{
    return mean(curves.precision);
}

double CocoEvaluator::Curves::ar(const Curves& curves)
{
    return mean(curves.recall);
}

double CocoEvaluator::overClasses(const std::vector<Tally>& ranked, Area area, std::size_t perImage,
                                  double (*figure)(const Curves&))
{
    std::vector<double> figures;
    for (const Tally& tally : ranked) {
        if (tally.truths[area] > 0)
            figures.push_back(figure(curvesOf(tally, area, perImage)));
    }
    return mean(figures);
}

Metrics CocoEvaluator::detailsOf(const std::vector<Tally>& ranked) const
{
    const auto of = [&](Area area, auto figure) {
        return overClasses(ranked, area, m_maxDetections, figure);
    };
    if (m_protocol.hasKeypointMetrics)
        return {{"ap75", of(All, Curves::ap75)},       {"ap_medium", of(Medium, Curves::ap)},
                {"ap_large", of(Large, Curves::ap)},   {"ar", of(All, Curves::ar)},
                {"ar50", of(All, Curves::ar50)},       {"ar75", of(All, Curves::ar75)},
                {"ar_medium", of(Medium, Curves::ar)}, {"ar_large", of(Large, Curves::ar)}};
    return {{"ap75", of(All, Curves::ap75)},
            {"ap_small", of(Small, Curves::ap)},
            {"ap_medium", of(Medium, Curves::ap)},
            {"ap_large", of(Large, Curves::ap)},
            {"ar1", overClasses(ranked, All, 1, Curves::ar)},
            {"ar10", overClasses(ranked, All, 10, Curves::ar)},
            {"ar100", of(All, Curves::ar)},
            {"ar_small", of(Small, Curves::ar)},
            {"ar_medium", of(Medium, Curves::ar)},
            {"ar_large", of(Large, Curves::ar)}};
}

std::vector<CocoEvaluator::Tally> CocoEvaluator::rankedTallies() const
{
    std::vector<Tally> ranked = m_tallies;
    for (Tally& tally : ranked)
        std::ranges::stable_sort(tally.detections, std::greater(), &Judged::score);
    return ranked;
}

std::vector<double> CocoEvaluator::primaryOfEach(std::span<const Resample> resamples) const
{
    const std::vector<Tally> ranked = rankedTallies();
    std::vector<Tally> drawn(ranked.size());
    std::vector<double> values;
    for (const Resample& times : resamples) {
        for (auto own = drawn.begin(); const Tally& tally : ranked) {
            own->truths[All] = 0;
            own->detections.clear();
            for (const std::uint32_t image : tally.imagesOfTruths)
                own->truths[All] += static_cast<std::size_t>(times.at(image));
            for (const Judged& detection : tally.detections)
                own->detections.insert(own->detections.end(),
                                       static_cast<std::size_t>(times.at(detection.image)),
                                       detection);
            ++own;
        }
        values.push_back(overClasses(drawn, All, m_maxDetections, Curves::ap));
    }
    return values;
}

Scores CocoEvaluator::evaluate() const
{
    const std::vector<Tally> ranked = rankedTallies();
    Scores result{.metrics = {{"ap", overClasses(ranked, All, m_maxDetections, Curves::ap)},
                              {"ap50", overClasses(ranked, All, m_maxDetections, Curves::ap50)}},
                  .details = detailsOf(ranked),
                  .maxDetections = m_maxDetections,
                  .images = m_images};
    for (const Tally& tally : ranked) {
        const Curves curves = curvesOf(tally, All, m_maxDetections);
        const std::size_t boxes = tally.truths[All];
        result.classes.push_back({tally.name,
                                  boxes,
                                  {{"ap", Curves::ap(curves)},
                                   {"ap50", boxes > 0 ? Curves::ap50(curves) : notMeasured}}});
    }
    return result;
}

} // namespace headroom

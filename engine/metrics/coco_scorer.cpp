#include "engine/metrics/coco_scorer.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

namespace headroom {
namespace {

constexpr std::size_t maxPerImage = 100;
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

CocoScorer::CocoScorer(const std::vector<std::string>& classNames)
{
    for (const std::string& name : classNames)
        m_tallies.push_back({name});
}

void CocoScorer::addImage(std::span<const Truth> truths, std::span<const Detection> detections)
{
    std::map<int, std::pair<std::vector<Truth>, std::vector<Detection>>> byLabel;
    for (const Truth& truth : truths)
        byLabel[truth.label].first.push_back(truth);
    for (const Detection& detection : detections)
        byLabel[detection.label].second.push_back(detection);
    for (auto& [label, found] : byLabel)
        addClass(m_tallies.at(static_cast<std::size_t>(label)), found.first,
                 std::move(found.second));
}

void CocoScorer::addClass(Tally& tally, std::span<const Truth> truths,
                          std::vector<Detection> detections)
{
    std::ranges::stable_sort(detections, std::greater(), &Detection::score);
    detections.resize(std::min(detections.size(), maxPerImage));
    for (std::size_t rank = 0; rank < detections.size(); ++rank)
        tally.detections.push_back({detections[rank].score, rank});
    const std::span<Judged> added = std::span(tally.detections).last(detections.size());

    const Matcher matcher(truths, detections);
    for (std::size_t area = 0; area < AreaCount; ++area) {
        const AreaRange range = areaRanges[area];
        tally.truths[area] += static_cast<std::size_t>(
            std::ranges::count_if(truths, [&](const Truth& truth) { return range.counts(truth); }));
        for (std::size_t iou = 0; iou < iouCount; ++iou) {
            const auto verdicts = matcher.judge(level(0.5, 0.95, iou, iouCount), range);
            for (Judged& judged : added)
                judged.verdicts[area][iou] = verdicts[judged.rankInImage];
        }
    }
}

CocoScorer::Curves CocoScorer::curvesOf(const Tally& ranked, Area area, std::size_t perImage)
{
    Curves curves;
    if (ranked.truths[area] == 0)
        return curves;
    for (std::size_t iou = 0; iou < iouCount; ++iou) {
        std::vector<double> precision;
        std::vector<double> recall;
        double judged = 0;
        for (const Judged& detection : ranked.detections) {
            const Verdict verdict = detection.verdicts[area][iou];
            if (detection.rankInImage >= perImage || verdict == Verdict::Ignored)
                continue;
            ++judged;
            if (verdict == Verdict::Hit) {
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

Scores CocoScorer::scores() const
{
    std::vector<Tally> ranked = m_tallies;
    for (Tally& tally : ranked)
        std::ranges::stable_sort(tally.detections, std::greater(), &Judged::score);

    const auto overClasses = [&ranked](Area area, std::size_t perImage, auto figure) {
        std::vector<double> figures;
        for (const Tally& tally : ranked) {
            if (tally.truths[area] > 0)
                figures.push_back(figure(curvesOf(tally, area, perImage)));
        }
        return mean(figures);
    };
    const auto ap = [](const Curves& curves) { return mean(curves.precision); };
    const auto ap50 = [](const Curves& curves) { return curves.precision[0]; };
    const auto ap75 = [](const Curves& curves) { return curves.precision[5]; };
    const auto ar = [](const Curves& curves) { return mean(curves.recall); };

    Scores result{.ap = overClasses(All, maxPerImage, ap),
                  .ap50 = overClasses(All, maxPerImage, ap50),
                  .ap75 = overClasses(All, maxPerImage, ap75),
                  .apSmall = overClasses(Small, maxPerImage, ap),
                  .apMedium = overClasses(Medium, maxPerImage, ap),
                  .apLarge = overClasses(Large, maxPerImage, ap),
                  .ar1 = overClasses(All, 1, ar),
                  .ar10 = overClasses(All, 10, ar),
                  .ar100 = overClasses(All, maxPerImage, ar),
                  .arSmall = overClasses(Small, maxPerImage, ar),
                  .arMedium = overClasses(Medium, maxPerImage, ar),
                  .arLarge = overClasses(Large, maxPerImage, ar)};
    for (const Tally& tally : ranked) {
        const Curves curves = curvesOf(tally, All, maxPerImage);
        const std::size_t boxes = tally.truths[All];
        result.classes.push_back(
            {tally.name, boxes, ap(curves), boxes > 0 ? ap50(curves) : notMeasured});
    }
    return result;
}

} // namespace headroom

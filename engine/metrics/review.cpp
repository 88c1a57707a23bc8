#include "engine/metrics/review.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

namespace headroom {
namespace {

constexpr double leastIou = Matcher::leastIou;
constexpr std::size_t thresholdSteps = 100;

/// Hits and false alarms, by the hundredth in which their score lies.
struct Histogram {
    std::size_t truths = 0;
    std::array<std::size_t, thresholdSteps> hits{};
    std::array<std::size_t, thresholdSteps> alarms{};

    std::vector<CurvePoint> curve() const
    {
        std::vector<CurvePoint> points;
        double right = 0;
        double all = 0;
        for (std::size_t step = thresholdSteps; truths > 0 && step-- > 0;) {
            right += static_cast<double>(hits[step]);
            all += static_cast<double>(hits[step] + alarms[step]);
            if (all > 0)
                points.push_back({static_cast<double>(step) / thresholdSteps, right / all,
                                  right / static_cast<double>(truths)});
        }
        return points;
    }
};

/// For each detection, its result within its own class.
std::vector<MatchResult> verdictsOf(const ImageResult& image, const Protocol& protocol)
{
    std::map<int, std::vector<std::size_t>> ranksByLabel;
    for (std::size_t rank = 0; rank < image.detections.size(); ++rank)
        ranksByLabel[image.detections[rank].label].push_back(rank);
    std::vector<MatchResult> verdicts(image.detections.size());
    for (const auto& [label, ranks] : ranksByLabel) {
        ImageResult part;
        std::ranges::copy_if(image.truths, std::back_inserter(part.truths),
                             [label](const GroundTruth& truth) { return truth.concerns(label); });
        for (const std::size_t rank : ranks)
            part.detections.push_back(image.detections[rank]);
        const std::vector<MatchResult> own =
            Matcher(part.truths, part.detections, protocol)
                .judge(leastIou, {0, std::numeric_limits<double>::max()});
        for (std::size_t index = 0; index < ranks.size(); ++index)
            verdicts[ranks[index]] = own[index];
    }
    return verdicts;
}

/// The middle of the thresholds that share the best F1, since either end lies right at a score.
CurvePoint bestOf(std::vector<CurvePoint> curve)
{
    const auto f1 = [](const CurvePoint& point) {
        return point.precision * point.recall / (point.precision + point.recall + 1e-12);
    };
    std::erase_if(curve, [&f1](const CurvePoint& point) {
        return point.threshold < tailScore || f1(point) == 0;
    });
    if (curve.empty())
        return {defaultThreshold};
    const auto first = std::ranges::max_element(curve, {}, f1);
    const auto end = std::find_if(first, curve.end(),
                                  [&](const CurvePoint& point) { return f1(point) < f1(*first); });
    return first[(end - first) / 2];
}

/// Sorts one image's disagreements into kinds.
class MistakeFinder {
public:
    MistakeFinder(const ImageResult& image, std::size_t index, const Protocol& protocol,
                  Review& review)
        : m_image(image),
          m_index(index),
          m_protocol(protocol),
          m_review(review),
          m_open(image.truths)
    {
        std::erase_if(m_open, std::not_fn(&GroundTruth::counts));
    }

    void examine(const std::vector<MatchResult>& verdicts)
    {
        // Hits go first, so that a wrong class takes only a label that nothing else has found.
        for (const MatchResult wanted : {MatchResult::TruePositive, MatchResult::FalsePositive}) {
            for (std::size_t rank = 0; rank < verdicts.size(); ++rank) {
                if (verdicts[rank] == wanted &&
                    m_image.detections[rank].score >= m_review.threshold)
                    place(m_image.detections[rank], wanted == MatchResult::TruePositive);
            }
        }
        for (const GroundTruth& truth : m_open) {
            count(truth.label, Mistake::none);
            m_review.mistakes.push_back({Mistake::Kind::Miss, m_index, truth.shape, truth.label});
        }
    }

private:
    void count(int labelled, int predicted)
    {
        const auto place = [this](int label) {
            return label == Mistake::none ? m_review.confusion.size() - 1
                                          : static_cast<std::size_t>(label);
        };
        ++m_review.confusion[place(labelled)][place(predicted)];
    }

    void place(const Detection& detection, bool isHit)
    {
        const auto overlap = [&](const GroundTruth& truth) {
            return (truth.label == detection.label) == isHit
                       ? m_protocol.similarity(detection.shape, truth)
                       : 0;
        };
        int labelled = Mistake::none;
        if (const auto best = std::ranges::max_element(m_open, {}, overlap);
            best != m_open.end() && overlap(*best) >= leastIou) {
            labelled = best->label;
            m_open.erase(best);
        }
        count(labelled, detection.label);
        if (isHit)
            return;

        // A model that is sure of an object where no label is near has often found one that was
        // overlooked.
        const bool alone = std::ranges::none_of(m_image.truths, [&](const GroundTruth& truth) {
            return intersectionOverUnion(truth.shape.box, detection.shape.box) > 0.2;
        });
        const bool sure = detection.score >= std::lerp(m_review.threshold, 1.0, 1.0 / 3);
        Mistake::Kind kind =
            labelled == Mistake::none ? Mistake::Kind::FalseAlarm : Mistake::Kind::WrongClass;
        if (sure && (alone || labelled != Mistake::none))
            kind = Mistake::Kind::LikelyLabelMistake;
        m_review.mistakes.push_back(
            {kind, m_index, detection.shape, labelled, detection.label, detection.score});
    }

    const ImageResult& m_image;
    std::size_t m_index;
    const Protocol& m_protocol;
    Review& m_review;
    std::vector<GroundTruth> m_open;
};

} // namespace

std::string nameOf(Mistake::Kind kind)
{
    constexpr std::array names{"miss", "false_alarm", "wrong_class", "likely_label_mistake"};
    return names.at(static_cast<std::size_t>(kind));
}

std::vector<ConfusedPair> Review::confusedPairs() const
{
    std::vector<ConfusedPair> pairs;
    const auto labelAt = [this](std::size_t place) {
        return place + 1 == confusion.size() ? Mistake::none : static_cast<int>(place);
    };
    for (std::size_t row = 0; row < confusion.size(); ++row) {
        const auto all =
            static_cast<double>(std::reduce(confusion[row].begin(), confusion[row].end()));
        for (std::size_t column = 0; const std::size_t count : confusion[row]) {
            if (column != row && count > 0)
                pairs.push_back(
                    {labelAt(row), labelAt(column), count, static_cast<double>(count) / all});
            ++column;
        }
    }
    std::ranges::stable_sort(pairs, std::greater(), [](const ConfusedPair& pair) {
        return std::pair(pair.areBothClasses(), pair.count);
    });
    return pairs;
}

Review reviewOf(std::span<const ImageResult> images, const std::vector<std::string>& classes,
                const Protocol& protocol, std::optional<double> threshold)
{
    DetectionLimit limit(protocol);
    for (const ImageResult& image : images)
        limit.addImage(image.truths);
    CocoEvaluator scorer(classes, limit.value(), protocol);
    std::vector<Histogram> histograms(classes.size());
    Histogram overall;
    const auto bothOf = [&](int label) {
        return std::array{&histograms.at(static_cast<std::size_t>(label)), &overall};
    };
    std::vector<std::vector<MatchResult>> verdicts;
    for (const ImageResult& image : images) {
        scorer.process(image.truths, image.detections);
        for (const GroundTruth& truth : image.truths) {
            if (!truth.counts())
                continue;
            for (Histogram* histogram : bothOf(truth.label))
                ++histogram->truths;
        }
        for (std::size_t rank = 0;
             const MatchResult verdict : verdicts.emplace_back(verdictsOf(image, protocol))) {
            const Detection& detection = image.detections[rank++];
            const std::size_t step = std::min(
                static_cast<std::size_t>(detection.score * thresholdSteps), thresholdSteps - 1);
            for (Histogram* histogram : bothOf(detection.label))
                (verdict == MatchResult::TruePositive ? histogram->hits
                                                      : histogram->alarms)[step] +=
                    verdict == MatchResult::Ignored ? 0 : 1;
        }
    }

    Review review{.scores = scorer.evaluate(), .suggested = bestOf(overall.curve())};
    std::ranges::transform(histograms, std::back_inserter(review.curves), &Histogram::curve);
    review.threshold = threshold.value_or(review.suggested.threshold);
    review.confusion.assign(classes.size() + 1, std::vector<std::size_t>(classes.size() + 1));
    for (std::size_t index = 0; index < images.size(); ++index)
        MistakeFinder(images[index], index, protocol, review).examine(verdicts[index]);
    std::ranges::stable_sort(review.mistakes, std::greater(), &Mistake::score);
    return review;
}

} // namespace headroom

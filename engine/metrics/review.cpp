#include "engine/metrics/review.h"

#include <algorithm>
#include <functional>
#include <limits>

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

/// For each detection, its verdict within its own class.
std::vector<Verdict> verdictsOf(const Examined& image, int classes)
{
    std::vector<Verdict> verdicts(image.detections.size());
    for (int label = 0; label < classes; ++label) {
        Examined part = image;
        std::erase_if(part.truths, [label](const Truth& truth) { return !truth.concerns(label); });
        std::erase_if(part.detections,
                      [label](const Detection& detection) { return detection.label != label; });
        const std::vector<Verdict> own =
            Matcher(part.truths, part.detections)
                .judge(leastIou, {0, std::numeric_limits<double>::max()});
        for (std::size_t index = 0, next = 0; index < verdicts.size(); ++index) {
            if (image.detections[index].label == label)
                verdicts[index] = own[next++];
        }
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
class Examiner {
public:
    Examiner(const Examined& image, std::size_t index, Review& review)
        : m_image(image), m_index(index), m_review(review), m_open(image.truths)
    {
        std::erase_if(m_open, std::not_fn(&Truth::counts));
    }

    void examine(const std::vector<Verdict>& verdicts)
    {
        // Hits go first, so that a wrong class takes only a label that nothing else has found.
        for (const Verdict wanted : {Verdict::Hit, Verdict::FalseAlarm}) {
            for (std::size_t rank = 0; rank < verdicts.size(); ++rank) {
                if (verdicts[rank] == wanted &&
                    m_image.detections[rank].score >= m_review.threshold)
                    place(m_image.detections[rank], wanted == Verdict::Hit);
            }
        }
        for (const Truth& truth : m_open) {
            count(truth.label, Finding::none);
            m_review.findings.push_back({Finding::Kind::Miss, m_index, truth.box, truth.label});
        }
    }

private:
    void count(int labelled, int predicted)
    {
        const auto place = [this](int label) {
            return label == Finding::none ? m_review.confusion.size() - 1
                                          : static_cast<std::size_t>(label);
        };
        ++m_review.confusion[place(labelled)][place(predicted)];
    }

    void place(const Detection& detection, bool isHit)
    {
        const auto overlap = [&](const Truth& truth) {
            return (truth.label == detection.label) == isHit
                       ? intersectionOverUnion(truth.box, detection.box)
                       : 0;
        };
        int labelled = Finding::none;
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
        const bool alone = std::ranges::none_of(m_image.truths, [&](const Truth& truth) {
            return intersectionOverUnion(truth.box, detection.box) > 0.2;
        });
        const bool sure = detection.score >= std::lerp(m_review.threshold, 1.0, 1.0 / 3);
        Finding::Kind kind =
            labelled == Finding::none ? Finding::Kind::FalseAlarm : Finding::Kind::WrongClass;
        if (sure && (alone || labelled != Finding::none))
            kind = Finding::Kind::LikelyLabelMistake;
        m_review.findings.push_back(
            {kind, m_index, detection.box, labelled, detection.label, detection.score});
    }

    const Examined& m_image;
    std::size_t m_index;
    Review& m_review;
    std::vector<Truth> m_open;
};

} // namespace

std::string nameOf(Finding::Kind kind)
{
    constexpr std::array names{"miss", "false_alarm", "wrong_class", "likely_label_mistake"};
    return names.at(static_cast<std::size_t>(kind));
}

Review reviewOf(std::span<const Examined> images, const std::vector<std::string>& classes,
                std::optional<double> threshold)
{
    DetectionLimit limit;
    for (const Examined& image : images)
        limit.addImage(image.truths);
    CocoScorer scorer(classes, limit.value());
    std::vector<Histogram> histograms(classes.size());
    Histogram overall;
    const auto bothOf = [&](int label) {
        return std::array{&histograms.at(static_cast<std::size_t>(label)), &overall};
    };
    std::vector<std::vector<Verdict>> verdicts;
    for (const Examined& image : images) {
        scorer.addImage(image.truths, image.detections);
        for (const Truth& truth : image.truths) {
            if (!truth.counts())
                continue;
            for (Histogram* histogram : bothOf(truth.label))
                ++histogram->truths;
        }
        for (std::size_t rank = 0; const Verdict verdict : verdicts.emplace_back(
                                       verdictsOf(image, static_cast<int>(classes.size())))) {
            const Detection& detection = image.detections[rank++];
            const std::size_t step = std::min(
                static_cast<std::size_t>(detection.score * thresholdSteps), thresholdSteps - 1);
            for (Histogram* histogram : bothOf(detection.label))
                (verdict == Verdict::Hit ? histogram->hits : histogram->alarms)[step] +=
                    verdict == Verdict::Ignored ? 0 : 1;
        }
    }

    Review review{.scores = scorer.scores(), .suggested = bestOf(overall.curve())};
    std::ranges::transform(histograms, std::back_inserter(review.curves), &Histogram::curve);
    review.threshold = threshold.value_or(review.suggested.threshold);
    review.confusion.assign(classes.size() + 1, std::vector<std::size_t>(classes.size() + 1));
    for (std::size_t index = 0; index < images.size(); ++index)
        Examiner(images[index], index, review).examine(verdicts[index]);
    std::ranges::stable_sort(review.findings, std::greater(), &Finding::score);
    return review;
}

} // namespace headroom

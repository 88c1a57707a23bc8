#pragma once

#include "engine/metrics/evaluator.h"
#include "engine/metrics/protocols.h"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace headroom {

/// How many detections count per image and class. That is the protocol's usual limit unless an
/// image holds more objects of one class, and then twice the most that any holds.
class DetectionLimit {
public:
    explicit DetectionLimit(const Protocol& protocol = boxProtocol) : m_usual(protocol.usualLimit)
    {
    }

    static std::size_t of(std::span<const Image* const> images, const Dataset& dataset,
                          const Protocol& protocol);

    void addImage(std::span<const GroundTruth> truths);
    std::size_t value() const { return m_densest > m_usual ? 2 * m_densest : m_usual; }

private:
    std::size_t m_usual;
    std::size_t m_densest = 0;
};

/// COCO's metrics: "ap" and "ap50", and the others as details.
class CocoEvaluator : public Evaluator {
public:
    CocoEvaluator(const std::vector<std::string>& classNames, std::size_t maxDetections,
                  const Protocol& protocol = boxProtocol);

    /// Detections with equal scores rank in the order in which they were added.
    void process(std::span<const GroundTruth> truths,
                 std::span<const Detection> detections) override;
    Scores evaluate() const override;
    std::vector<double> primaryOfEach(std::span<const Resample> resamples) const override;

private:
    static constexpr std::size_t iouCount = 10;
    enum Area : std::size_t { All, Small, Medium, Large, AreaCount };

    struct Judged {
        double score = 0;
        std::uint32_t rankInImage = 0;
        std::uint32_t image = 0;
        std::array<std::array<MatchResult, iouCount>, AreaCount> verdicts{};
    };

    struct Tally {
        std::string name;
        std::array<std::size_t, AreaCount> truths{};
        std::vector<Judged> detections;
        std::vector<std::uint32_t> imagesOfTruths; ///< Of those that count at any area.
    };

    /// One class's average precision and final recall at each IoU. Empty if it has no truths.
    struct Curves {
        std::vector<double> precision;
        std::vector<double> recall;

        static double ap(const Curves& curves);
        static double ap50(const Curves& curves) { return curves.precision[0]; }
        static double ap75(const Curves& curves) { return curves.precision[5]; }
        static double ar(const Curves& curves);
        static double ar50(const Curves& curves) { return curves.recall[0]; }
        static double ar75(const Curves& curves) { return curves.recall[5]; }
    };

    void addClass(Tally& tally, std::span<const GroundTruth> truths,
                  std::span<const Detection> ranked) const;
    std::vector<Tally> rankedTallies() const;
    static Curves curvesOf(const Tally& ranked, Area area, std::size_t perImage);
    Metrics detailsOf(const std::vector<Tally>& ranked) const;
    /// The mean of a `figure` of each class's curves.
    static double overClasses(const std::vector<Tally>& ranked, Area area, std::size_t perImage,
                              double (*figure)(const Curves&));

    std::vector<Tally> m_tallies;
    std::size_t m_maxDetections;
    Protocol m_protocol;
    std::size_t m_images = 0;
};

} // namespace headroom

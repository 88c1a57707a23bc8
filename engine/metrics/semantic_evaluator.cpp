#include "engine/metrics/semantic_evaluator.h"

#include "engine/dataset/label_painter.h"
#include "engine/postprocessing/label_maps.h"

#include <numeric>

namespace headroom {
namespace {

/// An image's labels and prediction, which both ignore the same pixels.
struct MapPair {
    LabelMap labelled;
    LabelMap predicted;

    static MapPair of(std::span<const GroundTruth> truths, std::span<const Detection> detections,
                      int background)
    {
        const Size size = truths.empty() ? Size() : truths.front().shape.mask().bitmap()->size;
        MapPair maps{LabelMap(size), labelMapOf(detections, size, background)};
        for (const GroundTruth& truth : truths)
            maps.labelled.paint(truth.shape.mask(), truth.label, Box::covering(size));
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) {
                if (maps.labelled.at(x, y) == LabelMap::ignored)
                    maps.predicted.set(x, y, LabelMap::ignored);
            }
        }
        return maps;
    }

    /// Calls `visit` with x, y and both labels of each pixel that is not ignored.
    void forEachPixel(const auto& visit) const
    {
        for (int y = 0; y < labelled.size().height; ++y) {
            for (int x = 0; x < labelled.size().width; ++x) {
                if (labelled.at(x, y) != LabelMap::ignored)
                    visit(x, y, labelled.at(x, y), predicted.at(x, y));
            }
        }
    }
};

int labelOrIgnored(const LabelMap& map, int x, int y)
{
    return x >= 0 && y >= 0 && x < map.size().width && y < map.size().height ? map.at(x, y)
                                                                             : LabelMap::ignored;
}

/// Whether the pixel has that label, and one of its four neighbours has another.
bool isOnBoundaryOf(int label, const LabelMap& map, int x, int y)
{
    const auto differs = [&](int right, int down) {
        const int other = labelOrIgnored(map, x + right, y + down);
        return other != label && other != LabelMap::ignored;
    };
    return labelOrIgnored(map, x, y) == label &&
           (differs(-1, 0) || differs(1, 0) || differs(0, -1) || differs(0, 1));
}

bool isNearBoundaryOf(int label, const LabelMap& map, int x, int y)
{
    constexpr int reach = SemanticEvaluator::boundaryTolerance;
    for (int down = -reach; down <= reach; ++down) {
        for (int right = -reach; right <= reach; ++right) {
            if (down * down + right * right <= reach * reach &&
                isOnBoundaryOf(label, map, x + right, y + down))
                return true;
        }
    }
    return false;
}

double meanOverClasses(const std::vector<ClassScores>& classes, std::string_view metric)
{
    double sum = 0;
    int count = 0;
    for (const ClassScores& one : classes) {
        if (const double value = one.metrics.valueOf(metric); value != notMeasured) {
            sum += value;
            ++count;
        }
    }
    return count > 0 ? sum / count : notMeasured;
}

std::optional<Mistake> wrongPixelsOf(const MapPair& maps, std::size_t image, int background)
{
    LabelMap wrong(maps.labelled.size());
    std::map<std::pair<int, int>, std::int64_t> confused;
    double judged = 0;
    maps.forEachPixel([&](int x, int y, int labelled, int predicted) {
        ++judged;
        if (labelled != predicted) {
            wrong.set(x, y, 0);
            ++confused[{labelled, predicted}];
        }
    });
    if (confused.empty())
        return std::nullopt;
    const auto [labelled, predicted] =
        std::ranges::max_element(confused, {}, [](const auto& pair) { return pair.second; })->first;
    const auto orNone = [background](int label) {
        return label == background ? Mistake::none : label;
    };
    const Shape shape = Shape::stuff(std::move(wrong.regions().at(0)));
    return Mistake{Mistake::Kind::WrongClass, image, shape, orNone(labelled), orNone(predicted),
                   shape.area() / judged};
}

} // namespace

SemanticEvaluator::SemanticEvaluator(std::vector<std::string> classNames)
    : m_names(std::move(classNames)),
      m_confusion(m_names.size() + 1, std::vector<std::size_t>(m_names.size() + 1)),
      m_regions(m_confusion.size()),
      m_labelledBoundaries(m_confusion.size()),
      m_predictedBoundaries(m_confusion.size())
{
    m_names.emplace_back(backgroundName);
}

void SemanticEvaluator::process(std::span<const GroundTruth> truths,
                                std::span<const Detection> detections)
{
    ++m_images;
    for (const GroundTruth& truth : truths)
        ++m_regions.at(static_cast<std::size_t>(truth.label));
    const MapPair maps = MapPair::of(truths, detections, static_cast<int>(m_names.size()) - 1);
    std::vector<Overlap> overlaps(m_names.size(), {m_images - 1});
    maps.forEachPixel([&](int /*x*/, int /*y*/, int labelled, int predicted) {
        const auto [row, column] = std::pair<std::size_t, std::size_t>(labelled, predicted);
        ++m_confusion[row].at(column);
        ++overlaps[row].either;
        ++(row == column ? overlaps[row].both : overlaps[column].either);
    });
    for (std::size_t label = 0; label < overlaps.size(); ++label) {
        if (overlaps[label].either > 0)
            m_overlaps[label].push_back(overlaps[label]);
    }
    matchBoundaries(maps.labelled, maps.predicted, m_labelledBoundaries);
    matchBoundaries(maps.predicted, maps.labelled, m_predictedBoundaries);
}

void SemanticEvaluator::matchBoundaries(const LabelMap& own, const LabelMap& other,
                                        std::vector<Boundary>& byLabel)
{
    for (int y = 0; y < own.size().height; ++y) {
        for (int x = 0; x < own.size().width; ++x) {
            const int label = own.at(x, y);
            if (label == LabelMap::ignored || !isOnBoundaryOf(label, own, x, y))
                continue;
            Boundary& boundary = byLabel[static_cast<std::size_t>(label)];
            ++boundary.pixels;
            boundary.matched += isNearBoundaryOf(label, other, x, y) ? 1 : 0;
        }
    }
}

ClassScores SemanticEvaluator::scoresOf(std::size_t label) const
{
    const std::size_t right = m_confusion[label][label];
    std::size_t either = std::reduce(m_confusion[label].begin(), m_confusion[label].end()) - right;
    for (const std::vector<std::size_t>& row : m_confusion)
        either += row[label];

    const Boundary& labelled = m_labelledBoundaries[label];
    const Boundary& predicted = m_predictedBoundaries[label];
    double fScore = labelled.pixels + predicted.pixels > 0 ? 0 : notMeasured;
    if (labelled.matched > 0)
        fScore = 2 / (labelled.pixels / labelled.matched + predicted.pixels / predicted.matched);
    return {m_names[label],
            m_regions[label],
            {{"iou",
              either > 0 ? static_cast<double>(right) / static_cast<double>(either) : notMeasured},
             {"boundary_f", fScore}}};
}

Scores SemanticEvaluator::evaluate() const
{
    Scores scores{.images = m_images, .areOfPixels = true};
    double right = 0;
    double all = 0;
    for (std::size_t label = 0; label < m_names.size(); ++label) {
        if (label + 1 < m_names.size() || m_regions[label] > 0)
            scores.classes.push_back(scoresOf(label));
        right += static_cast<double>(m_confusion[label][label]);
        all +=
            static_cast<double>(std::reduce(m_confusion[label].begin(), m_confusion[label].end()));
    }
    scores.metrics = {{"miou", meanOverClasses(scores.classes, "iou")},
                      {"pixel_accuracy", all > 0 ? right / all : notMeasured},
                      {"boundary_f", meanOverClasses(scores.classes, "boundary_f")}};
    return scores;
}

std::vector<double> SemanticEvaluator::primaryOfEach(std::span<const Resample> resamples) const
{
    std::vector<double> values;
    for (const Resample& times : resamples) {
        double sum = 0;
        double classes = 0;
        for (const auto& [label, overlaps] : m_overlaps) {
            Overlap drawn;
            for (const auto& [image, both, either] : overlaps) {
                drawn.both += times.at(image) * both;
                drawn.either += times.at(image) * either;
            }
            if (drawn.either > 0 && (label + 1 < m_names.size() || m_regions[label] > 0)) {
                sum += drawn.both / drawn.either;
                ++classes;
            }
        }
        values.push_back(classes > 0 ? sum / classes : notMeasured);
    }
    return values;
}

Review reviewOfLabelMaps(std::span<const ImageResult> images,
                         const std::vector<std::string>& classes)
{
    const auto background = static_cast<int>(classes.size());
    SemanticEvaluator evaluator(classes);
    Review review;
    for (std::size_t index = 0; const auto& [truths, detections] : images) {
        evaluator.process(truths, detections);
        if (std::optional<Mistake> mistake =
                wrongPixelsOf(MapPair::of(truths, detections, background), index++, background))
            review.mistakes.push_back(std::move(*mistake));
    }
    std::ranges::stable_sort(review.mistakes, std::greater(), &Mistake::score);
    review.scores = evaluator.evaluate();
    review.curves.resize(review.scores.classes.size());
    review.confusion = evaluator.confusion();
    return review;
}

} // namespace headroom

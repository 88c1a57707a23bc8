#include "engine/neural/quick/learn_job.h"

#include "engine/metrics/review.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/quick/dense_head.h"
#include "engine/neural/quick/query_head.h"

namespace headroom::quick {
namespace {

constexpr std::size_t folds = 4;
/// The maps of an image take up to 10 MiB at the usual size, and are all held at once.
constexpr std::int64_t mostDensePixels = std::int64_t{32} * 640 * 640;

class QuickLearner {
public:
    QuickLearner(const LearnJob& job, const Device& cpu,
                 std::function<void(const ProgressEvent&)> report)
        : m_job(job), m_cpu(cpu), m_report(std::move(report))
    {
    }

    void gather(FeatureExtractor& extractor, const EventSink& sink)
    {
        for (const QuickExample& example : m_job.examples) {
            m_report(
                {"Reading the labelled images", std::ssize(m_lessons), std::ssize(m_job.examples)});
            try {
                const Path file = extractor.cache(example.file, m_model);
                m_lessons.push_back(lessonOf(example, readFeatures(file, Maps::Unwanted)));
                m_files.push_back(file);
            } catch (const Error& error) {
                if (error.kind() != Error::Kind::BadInput || error.file() != example.file)
                    throw;
                sink(NoticeEvent{badInput(error.cause(), example.file, "it was skipped").what()});
            }
        }
    }

    void learn()
    {
        Lessons all;
        for (const Lesson& lesson : m_lessons)
            all.push_back(&lesson);
        const Lessons labelled = labelledAmong(all);
        if (labelled.size() < leastQuickExamples)
            return;

        QueryHead queries(std::ssize(m_model.classes));
        Results ofQueries;
        for (std::size_t fold = 0; fold < std::min(folds, labelled.size()); ++fold) {
            m_report({"Learning"});
            const Lessons heldOut = foldOf(labelled, fold);
            queries.learn(without(all, heldOut), m_cpu);
            ofQueries.merge(resultsOf(queries, heldOut));
        }
        const Review review = reviewOn(labelled, ofQueries);
        const bool isClearlyGood = ap50Of(review) >= 0.6 && coverageOf(labelled) >= 0.9;
        if (!isClearlyGood && learnDenseIfBetter(ofQueries))
            return;
        queries.learn(all, m_cpu);
        queries.calibrate(review.suggested.threshold);
        queries.save(m_job.model.file, {false, ap50Of(review), labelled.size()});
    }

private:
    using Results = std::map<const Lesson*, ImageResult>;

    Lesson lessonOf(const QuickExample& example, FrozenFeatures features) const
    {
        const Transform toInput =
            Transform::resizing(example.size, m_model.view.inputFor(example.size));
        Lesson lesson{std::move(features)};
        for (const Detection& object : example.objects)
            lesson.target.objects.push_back({toInput(object.shape.box), object.label});
        for (const Box& region : example.ignored)
            lesson.target.ignored.push_back(toInput(region));
        for (const Box& region : example.rejected)
            lesson.rejected.push_back(toInput(region));
        return lesson;
    }

    static Lessons labelledAmong(Lessons lessons)
    {
        std::erase_if(lessons, [](const Lesson* lesson) { return !lesson->rejected.empty(); });
        return lessons;
    }

    /// Counted so that the first lesson, which is the latest, is not in the first fold.
    static Lessons foldOf(const Lessons& lessons, std::size_t fold)
    {
        Lessons part;
        for (std::size_t index = (fold + 2) % std::min(folds, lessons.size());
             index < lessons.size(); index += folds)
            part.push_back(lessons[index]);
        return part;
    }

    static Lessons without(Lessons lessons, const Lessons& some)
    {
        std::erase_if(lessons,
                      [&some](const Lesson* one) { return std::ranges::count(some, one) > 0; });
        return lessons;
    }

    /// The share of the objects around which DETR has any box.
    static double coverageOf(const Lessons& lessons)
    {
        double covered = 0;
        double all = 0;
        for (const Lesson* lesson : lessons) {
            for (const TargetObject& object : lesson->target.objects) {
                ++all;
                covered +=
                    (boxIou(toCorners({&object.shape.box, 1}), lesson->features.boxes) >= 0.5)
                        .any()
                        .item<double>();
            }
        }
        return covered / std::max(all, 1.0);
    }

    static Results resultsOf(QuickHead& head, const Lessons& lessons)
    {
        Results results;
        for (const Lesson* lesson : lessons) {
            ImageResult& result = results[lesson];
            result.detections = head.detect(lesson->features, ScoreCutoff::forScoring());
            for (const auto& [shape, label] : lesson->target.objects)
                result.truths.push_back({shape, label, shape.area()});
            for (const Box& region : lesson->target.ignored)
                result.truths.push_back({region, GroundTruth::anyLabel, region.area(), true});
        }
        return results;
    }

    Review reviewOn(const Lessons& lessons, const Results& results) const
    {
        std::vector<ImageResult> images;
        for (const Lesson* lesson : lessons)
            images.push_back(results.at(lesson));
        return reviewOf(images, m_model.classes, boxProtocol);
    }

    static double ap50Of(const Review& review)
    {
        return std::max(review.scores.metrics.valueOf("ap50"), 0.0);
    }

    bool learnDenseIfBetter(const Results& ofQueries)
    {
        Lessons all;
        for (std::int64_t pixels = 0; Lesson& lesson : m_lessons) {
            if (pixels >= mostDensePixels)
                break;
            lesson.features = readFeatures(m_files[all.size()], Maps::Wanted);
            for (Tensor& map : lesson.features.maps)
                map = map.contiguous(torch::MemoryFormat::ChannelsLast);
            pixels += 64 * lesson.features.maps[0].size(2) * lesson.features.maps[0].size(3);
            all.push_back(&lesson);
        }
        const Lessons heldOut = foldOf(labelledAmong(all), 0);
        const auto tickFrom = [this](double first, double last) {
            return [=, this](double done) {
                m_report({"Learning", std::lround(std::lerp(first, last, done)), 100});
            };
        };
        torch::manual_seed(0);
        DenseHead dense(std::ssize(m_model.classes));
        dense.standardiseOn(all);
        dense.learn(without(all, heldOut), 0.7, m_cpu, tickFrom(0, 70));
        const Review review = reviewOn(heldOut, resultsOf(dense, heldOut));
        if (ap50Of(review) <= ap50Of(reviewOn(heldOut, ofQueries)))
            return false;
        dense.learn(all, 0.3, m_cpu, tickFrom(70, 100));
        dense.calibrate(review.suggested.threshold);
        dense.save(m_job.model.file, {true, ap50Of(review), labelledAmong(all).size()});
        return true;
    }

    const LearnJob& m_job;
    const ModelDescription& m_model = m_job.model.description;
    const Device& m_cpu;
    std::function<void(const ProgressEvent&)> m_report;
    std::vector<Lesson> m_lessons;
    std::vector<Path> m_files; ///< Of each lesson's features.
};

} // namespace

void runLearnJob(const LearnJob& job, FeatureExtractor& extractor, const Device& cpu,
                 const EventSink& sink, const std::function<bool()>& stopRequested)
try {
    QuickLearner learner(job, cpu, [&](const ProgressEvent& progress) {
        if (stopRequested())
            throw Error(Error::Kind::Cancelled, "cancelled");
        sink(progress);
    });
    learner.gather(extractor, sink);
    learner.learn();
} catch (const Error& error) {
    if (error.kind() != Error::Kind::Cancelled)
        throw;
}

} // namespace headroom::quick

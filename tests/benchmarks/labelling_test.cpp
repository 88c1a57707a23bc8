// How much of the labelling the quick model and click to segment do. docs/annotating.md has the
// method.

#include "engine/commands/prediction/segment.h"
#include "engine/commands/prediction/suggest.h"
#include "engine/core/random.h"
#include "engine/core/stopwatch.h"
#include "engine/dataset/image_edits.h"
#include "engine/geometry/rasterising.h"
#include "engine/geometry/shape_overlap.h"
#include "engine/imaging/mask_shapes.h"
#include "engine/metrics/coco_evaluator.h"
#include "engine/project/project.h"
#include "tests/benchmarks/yardstick.h"
#include "tests/support/cli.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

namespace {

/// In a fixed random order, and all in the train split.
Dataset shuffledDataset(const Scratch& scratch, const char* name)
{
    runCli({"import", realData() / name, "--project", scratch.path()});
    Dataset dataset = Project::open(scratch.path()).dataset();
    const std::vector<Image> images = std::exchange(dataset.images, {});
    for (const std::size_t place : Random({0}).permutation(images.size())) {
        Image& image = dataset.images.emplace_back(images[place]);
        image.id = std::ssize(dataset.images);
        image.split = Split::Train;
    }
    return dataset;
}

Dataset withFirstLabelled(Dataset dataset, std::size_t count)
{
    for (Image& image : std::span(dataset.images).subspan(count))
        image = {.id = image.id, .file = image.file, .size = image.size};
    return dataset;
}

/// Keeps a suggestion that has the right class and an IoU of 0.7, and rejects and draws the rest.
class SimulatedUser {
public:
    struct Gestures {
        std::size_t byHand = 0;
        std::size_t objects = 0;
        std::size_t kept = 0;
        std::size_t rejecting = 0;
        std::size_t redrawing = 0; ///< Where click to segment was poor.
    };

    explicit SimulatedUser(const Dataset& truth)
        : m_truth(truth), m_project(withFirstLabelled(truth, 0))
    {
    }

    Gestures label(std::size_t images, const std::function<bool(std::size_t labelled)>& relearnsAt)
    {
        for (std::size_t done = 0; done < images; ++done) {
            if (done >= leastQuickExamples && relearnsAt(done))
                m_model = learnQuickModel(m_session, QuickLabels::of(m_project), {});
            const Image& truth = m_truth.images.at(done);
            apply(setObjects(m_project, truth.id, correct(truth, suggestionsFor(truth.id))),
                  m_project);
        }
        return m_gestures;
    }

private:
    static bool isGoodEnough(const Shape& shape, const Shape& truth)
    {
        return intersection(shape.box, truth.box).area() > 0 &&
               (truth.mask().empty() ? overlapOf(shape, truth)
                                     : MaskOverlap::of(shape.mask(), truth.mask()).iou()) >= 0.7;
    }

    /// A drag for a box. For an outline, a click for each vertex and one to close it.
    static std::size_t gesturesByHand(const Shape& shape, Size image)
    {
        const std::optional<Shape> outline = shapeFromMask(shape.mask(), ShapeKind::Polygon, image);
        std::size_t count = outline ? 0 : 1;
        for (const Polygon& polygon : outline ? outline->mask().polygons() : std::vector<Polygon>())
            count += polygon.size() + 1;
        return count;
    }

    std::vector<Suggestion> suggestionsFor(ImageId id)
    {
        if (!m_model)
            return {};
        SuggestionRequest request = suggestionRequest(quickModelName, m_project, {id});
        request.quick = *m_model;
        const Edit edit = offerSuggestions(m_project, 0, suggestObjects(m_session, request, {}));
        return edit.images.empty() ? std::vector<Suggestion>()
                                   : edit.images.front().after.value().suggestions;
    }

    /// An outline is first tried as a box that is dragged around it, and undone if it is poor.
    Annotation draw(Annotation object, const Image& image)
    {
        if (object.shape.mask().empty())
            return object;
        const DetectionsEvent answer =
            segmentImage(m_session, {image.file, {}, {{object.shape.box}}}, {}, {});
        const std::optional<Shape> shape =
            shapeFromMask(answer.detections.at(0).shape.mask(), ShapeKind::Bitmap, image.size);
        if (shape && isGoodEnough(*shape, object.shape))
            object.shape = *shape;
        else
            m_gestures.redrawing += 1 + gesturesByHand(object.shape, image.size);
        return object;
    }

    /// Returns the labels that result, which the model then learns from.
    std::vector<Annotation> correct(const Image& image, std::vector<Suggestion> suggestions)
    {
        std::vector<Annotation> labels;
        std::vector<bool> isKept(suggestions.size());
        for (const Annotation& truth : image.annotations) {
            ++m_gestures.objects;
            m_gestures.byHand += gesturesByHand(truth.shape, image.size);
            std::size_t place = 0;
            while (place < suggestions.size() &&
                   (isKept[place] || suggestions[place].classId != truth.classId ||
                    !isGoodEnough(suggestions[place].shape, truth.shape)))
                ++place;
            labels.push_back(place < suggestions.size() ? truth : draw(truth, image));
            if (place < suggestions.size()) {
                labels.back().shape = suggestions[place].shape;
                isKept[place] = true;
                ++m_gestures.kept;
            }
        }
        // Accepting drops a suggestion that repeats a label. Any other wrong one takes a click and
        // X, or else Y and X are pressed down the list as far as the last of them.
        std::size_t wrong = 0;
        std::size_t keys = 0;
        for (std::size_t place = 0; place < suggestions.size(); ++place) {
            const auto isRepeated = [&](const Annotation& label) {
                return overlapOf(label.shape, suggestions[place].shape) > 0.6;
            };
            if (!isKept[place] && std::ranges::none_of(labels, isRepeated)) {
                ++wrong;
                keys = place + 1;
            }
        }
        m_gestures.rejecting += std::min(2 * wrong, keys);
        return labels;
    }

    const Dataset& m_truth;
    Dataset m_project;
    PredictionSession m_session;
    std::optional<QuickModel> m_model;
    Gestures m_gestures;
};

} // namespace

class LabellingTest : public QObject {
    Q_OBJECT

private slots:
    void init() { SKIP_WITHOUT_DATA(); }

    void tenImagesTeachTheQuickModel_data()
    {
        QTest::addColumn<double>("leastAp50");
        QTest::addColumn<double>("mostSorts");
        QTest::newRow("raccoon") << 0.85 << 80.0;
        QTest::newRow("bccd") << 0.6 << 1000.0;
        QTest::newRow("nuclei") << 0.6 << 1000.0;
    }

    void tenImagesTeachTheQuickModel()
    {
        QFETCH(const double, leastAp50);
        QFETCH(const double, mostSorts);
        const Scratch scratch;
        const Dataset truth = shuffledDataset(scratch, QTest::currentDataTag());
        PredictionSession session;
        QuickLabels labels = QuickLabels::of(withFirstLabelled(truth, 10));
        for (const QuickExample& example : labels.examples)
            tryToLearn(session, {labels.model, {example}}, {}); // Caches its features.
        // A model for the very same labels may be in the cache.
        labels.examples.front().objects.at(0).shape.box.x +=
            Random({std::time(nullptr)}).uniform(0, 1e-6);
        const Stopwatch watch;
        const QuickModel model = learnQuickModel(session, labels, {});
        const double seconds = watch.seconds();

        const std::vector<Image> rest(truth.images.begin() + 10, truth.images.end());
        CocoEvaluator evaluator(truth.classNames(),
                                DetectionLimit::of(pointersTo(rest), truth, boxProtocol));
        session.predict({model.source, filesOf(rest), ScoreCutoff::forScoring()}, {},
                        [&](std::size_t index, const DetectionsEvent& result) {
                            evaluator.process(groundTruthOf(rest[index], truth), result.detections);
                        });
        const Metrics metrics = evaluator.evaluate().metrics;
        qInfo("the %s head learnt in %.1f s, expected AP50 %.3f, and has %s on %zu images",
              model.score.isDense ? "dense" : "query", seconds, model.score.ap50,
              metrics.describe().c_str(), rest.size());
        QCOMPARE_GE(metrics.valueOf("ap50"), leastAp50);
        QCOMPARE_LT(inSorts(seconds), mostSorts);
    }

    void correctingTakesFewerGestures_data()
    {
        QTest::addColumn<double>("mostShare");
        QTest::newRow("raccoon") << 1.0 / 3;
        QTest::newRow("nuclei") << 0.1;
    }

    void correctingTakesFewerGestures()
    {
        QFETCH(const double, mostShare);
        const Scratch scratch;
        const Dataset truth = shuffledDataset(scratch, QTest::currentDataTag());
        // The window learns after every image, which would make this several times as long.
        const auto [byHand, objects, kept, rejecting, redrawing] =
            SimulatedUser(truth).label(60, [](std::size_t labelled) {
                return labelled == 3 || labelled == 6 || labelled % 12 == 0;
            });
        const std::size_t assisted = objects - kept + rejecting + redrawing;
        qInfo("%zu gestures against %zu by hand, with %zu to reject and %zu to draw again; %zu of "
              "%zu objects were suggested well enough",
              assisted, byHand, rejecting, redrawing, kept, objects);
        QCOMPARE_LE(static_cast<double>(assisted) / static_cast<double>(byHand), mostShare);
    }
};

QTEST_GUILESS_MAIN(LabellingTest)
#include "labelling_test.moc"

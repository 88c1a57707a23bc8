#include "engine/commands/prediction/suggest.h"
#include "engine/commands/project/contents.h"
#include "engine/commands/training/training.h"
#include "engine/core/stopwatch.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

class SecondSuggestionTest : public QObject {
    Q_OBJECT

private slots:
    void itCostsLittleMoreThanItsForwardPass()
    {
        const Scratch scratch;
        const Path project = smallProject(scratch);
        const Path run = project / "runs/run-1";
        trainRun(project, run, {.weights = "none", .steps = 1, .batch = 1}, {},
                 [](const Event&) {});
        const Dataset dataset = openProject(project).dataset;

        PredictionSession session;
        std::vector<double> requests;
        std::vector<double> passes;
        for (const Image& image : dataset.images) {
            const Stopwatch stopwatch;
            suggestObjects(session, suggestionRequest(run, dataset, {image.id}), {});
            requests.push_back(stopwatch.seconds());
            session.predict(
                {session.findModel(run, {}), {image.file}, ScoreCutoff::at(weakestSuggestion)}, {},
                [&](std::size_t /*image*/, const DetectionsEvent& result) {
                    passes.push_back(result.seconds);
                });
        }
        const double first = requests.front();
        const auto medianOf = [](std::vector<double> seconds) {
            std::ranges::sort(seconds);
            return seconds[seconds.size() / 2];
        };
        qInfo("the first took %.0f ms, a later one %.0f ms, and its pass %.0f ms", 1000 * first,
              1000 * medianOf(requests), 1000 * medianOf(passes));
        QCOMPARE_LT(medianOf(requests) / medianOf(passes), 1.25);
    }
};

QTEST_GUILESS_MAIN(SecondSuggestionTest)
#include "second_suggestion_test.moc"

#include "engine/dataset/label_painter.h"
#include "engine/imaging/image_file.h"
#include "engine/project/project.h"
#include "engine/system/files.h"
#include "tests/support/cli.h"
#include "tests/support/qt_test.h"
#include "tests/support/shaped_scenes.h"

#include <opencv2/core.hpp>

using namespace headroom;
using namespace headroom::test;

/// Semantic segmentation through the real programs, from a project's polygons and random weights.
class SemanticTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_project = shapedProject(m_scratch, 4, 0);
    Path m_run = m_scratch / "whole";
    Json m_scores;

    Outcome train(const char* run, const Words& more) const
    {
        return runCli(Words{"train", m_project, "--run", m_scratch / run, "--task", "semantic",
                            "--device", "cpu", "--batch", "2", "--validate-every", "1000"} +
                      more);
    }

private slots:
    void initTestCase()
    {
        runCli({"set-split", m_project, "train", m_scratch / "images"});
        const Outcome outcome = train("whole", {"--weights", "none", "--size", "96", "--steps",
                                                "60", "--mosaic", "0", "--colour", "0"});
        QVERIFY2(outcome.status == 0, outcome.errors.c_str());
        QCOMPARE(outcome.json.at("model"), "gated-scnn-resnet18");
        m_scores = runCli({"evaluate", m_run, "--split", "train"}).json;
    }

    void itLearnsAndIsReviewed()
    {
        QCOMPARE_GT(m_scores.at("miou").get<double>(), 0.75);
        QCOMPARE(m_scores.at("classes").back().at("name"), "background");
        const Json review = runCli({"review", m_run, "--split", "train"}).json;
        QCOMPARE(review.at("classes").at(0).at("iou"), m_scores.at("classes").at(0).at("iou"));
        QCOMPARE(review.at("findings").size(), 4U);
    }

    void predictWritesLabelMapsAndAreasThatScoreAlike()
    {
        Json results =
            runCli({"predict", m_run, m_scratch / "images", "--label-maps", m_scratch / "maps"})
                .json;
        QCOMPARE(readFile(m_scratch / "maps/class_names.txt"), "0 dart\n1 frame\n2 background\n");
        for (Json& one : results) {
            const Path file = m_scratch / "maps" / one.at("file_name").get<std::string>();
            const int label = one.at("category") == "dart" ? 0 : 1;
            QCOMPARE(one.at("area"),
                     cv::countNonZero(decodeSamples(readFile(file), file).values == label));
            one.update(
                {{"image_id", std::stoi(toUtf8(file.stem())) + 1}, {"category_id", label + 1}});
        }
        runCli({"export-dataset", m_project, "--format", "coco", "--out", m_scratch / "coco"});
        const Outcome scored =
            runCli({"score", "--task", "semantic", "--truth",
                    m_scratch / "coco/annotations/instances_train.json", "--detections",
                    m_scratch.write("results.json", toText(results))});
        QVERIFY2(scored.status == 0, scored.errors.c_str());
        QCOMPARE(scored.json.at("miou"), m_scores.at("miou"));
    }

    void theFileGivesTheSamePixelsWholeAndInTiles()
    {
        QCOMPARE(train("tiled", {"--weights", m_run, "--tile", "72", "--steps", "1"}).status, 0);
        for (const char* run : {"whole", "tiled"}) {
            const Outcome outcome =
                runCli({"export", m_scratch / run, "--out", m_scratch / "a.onnx"});
            QVERIFY2(outcome.status == 0, outcome.errors.c_str());
            QCOMPARE_GT(outcome.json.at("pixel_agreement").get<double>(), 0.9999);
            QCOMPARE_GT(outcome.json.at("exported_ap").get<double>(), 0.5);
        }
        VERIFY_CONTAINS(readFile(m_scratch / "a-onnx/predict.py"), "label_map");
    }

    void acceptedSuggestionsKeepTheirBackground()
    {
        const Path other = m_scratch / "other";
        runCli({"add-images", other, m_scratch / "images/0.png"});
        runCli({"class", other, "add", "dart"});
        QCOMPARE(runCli({"suggest", other, m_run}).status, 0);
        runCli({"accept", other, "--threshold", "0.3"});
        const Dataset dataset = Project::open(other).dataset();
        const std::map areas = LabelPainter(dataset).labelMapOf(dataset.images.at(0)).areas();
        QVERIFY(areas.size() == 2 && areas.at(0) + areas.at(1) == dataset.images[0].size.pixels());
    }

    void thePlanSaysThatSmallerFilesSaveNothing()
    {
        const Json plan = runCli({"plan", m_project, "--model", "gated-scnn-resnet18", "--weights",
                                  "none", "--device", "cpu"})
                              .json;
        QCOMPARE(plan.at("task"), "semantic");
        VERIFY_CONTAINS(plan.at("message").get<std::string>(),
                        "Shrinking the files saves no memory");
    }
};

QTEST_GUILESS_MAIN(SemanticTest)
#include "semantic_test.moc"

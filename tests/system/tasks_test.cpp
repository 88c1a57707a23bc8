#include "engine/geometry/run_lengths.h"
#include "engine/project/project.h"
#include "tests/support/cli.h"
#include "tests/support/qt_test.h"
#include "tests/support/shaped_scenes.h"

using namespace headroom;
using namespace headroom::test;

/// Masks, keypoints and oriented boxes through the real programs, on the smallest model.
class TasksTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_project = shapedProject(m_scratch, 4, 0);
    Path m_photo = m_scratch / "images/0.png";

    Words train(const std::string& run, const char* task, const char* steps) const
    {
        return {"train",
                m_project,
                "--run",
                m_scratch / run,
                "--model",
                "fcos-nano",
                "--task",
                task,
                "--device",
                "cpu",
                "--size",
                "128",
                "--batch",
                "2",
                "--steps",
                steps,
                "--validate-every",
                "1000",
                "--mosaic",
                "0",
                "--scale",
                "0",
                "--flip",
                "0",
                "--colour",
                "0",
                "--learning-rate",
                "0.002"};
    }

    /// The best dart in the first image.
    Json dartBy(const char* run) const
    {
        const Json all = runCli({"predict", m_scratch / run, m_photo}).json;
        const auto found = std::ranges::find(
            all, "dart", [](const Json& one) { return one.at("category").get<std::string>(); });
        return found == all.end() ? Json() : *found;
    }

    Shape dart() const
    {
        return Project::open(m_project).dataset().images.at(0).annotations.at(0).shape;
    }

private slots:
    void initTestCase()
    {
        runCli({"set-split", m_project, "train", m_scratch / "images"});
        QCOMPARE(runCli(train("boxes", "boxes", "80")).status, 0);
        for (const char* task : {"masks", "keypoints", "oriented"}) {
            const Outcome outcome =
                runCli(train(task, task, "80") + Words{"--weights", m_scratch / "boxes"});
            QVERIFY2(outcome.status == 0, outcome.errors.c_str());
        }
    }

    void eachTaskIsLearntScoredReviewedAndExported_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* task : {"masks", "keypoints", "oriented"})
            QTest::newRow(task) << task;
    }

    void eachTaskIsLearntScoredReviewedAndExported()
    {
        QFETCH(const QString, name);
        const std::string task = name.toStdString();
        const Json scores = runCli({"evaluate", m_scratch / task, "--split", "train"}).json;
        QCOMPARE(scores.at("task"), task);
        QCOMPARE_GT(scores.at("ap").get<double>(), 0.6);
        QCOMPARE_GT(scores.at("box_ap50").get<double>(), 0.9);
        QCOMPARE(runCli({"review", m_scratch / task, "--split", "train"})
                     .json.at("classes")
                     .at(0)
                     .at("ap"),
                 scores.at("classes").at(0).at("ap"));

        const Words exporting{"export", m_scratch / task, "--out", m_scratch / (task + ".onnx")};
        const Outcome exported = runCli(exporting);
        QVERIFY2(exported.status == 0, exported.errors.c_str());
        QCOMPARE(exported.json.at("boxes_differing"), 0);
        QVERIFY(
            exported.json.at(task == "masks" ? "min_mask_iou" : "max_point_error_px").is_number());
        QCOMPARE_LT(
            std::abs(exported.json.at("exported_ap").get<double>() - scores.at("ap").get<double>()),
            0.02);
        VERIFY_CONTAINS(runCli(exporting + Words{"--raw"}).errors, "has no raw form");
    }

    void predictGivesEachTasksKey()
    {
        const Shape truth = dart();
        const Json mask = dartBy("masks").at("segmentation");
        QCOMPARE(mask.at("size"), Json({96, 128}));
        const RunLengths pixels =
            RunLengths::decompressed({128, 96}, mask.at("counts").get<std::string>()).value();
        QCOMPARE_LT(std::abs(static_cast<double>(pixels.area()) / truth.area() - 1), 0.15);

        const auto points = dartBy("keypoints").at("keypoints").get<std::vector<double>>();
        QCOMPARE(points.size(), 6U);
        const Point tail = truth.keypoints().at(1).position;
        QCOMPARE_LT(std::hypot(points[3] - tail.x, points[4] - tail.y), 3);

        const auto at = dartBy("oriented").at("corners").get<std::array<double, 8>>();
        QVERIFY(truth.rectangle().hasCorners(
            {{at[0], at[1]}, {at[2], at[3]}, {at[4], at[5]}, {at[6], at[7]}}, 4));
    }

    void suggestedKeypointsBringTheirNames()
    {
        const Path other = m_scratch / "other";
        runCli({"add-images", other, m_photo});
        runCli({"class", other, "add", "dart"});
        QCOMPARE(runCli({"suggest", other, m_scratch / "keypoints"}).status, 0);
        runCli({"accept", other, "--threshold", "0.3"});
        const Dataset dataset = Project::open(other).dataset();
        QCOMPARE(dataset.classes.at(0).skeleton.names, std::vector<std::string>({"head", "tail"}));
        const std::vector<Keypoint> points =
            dataset.images.at(0).annotations.at(0).shape.keypoints();
        QVERIFY(points.size() == 2 && points[1].visibility == 2 && points[1].score == 0);

        QCOMPARE(runCli({"class", other, "mirror", "dart", "head=tail"}).status, 0);
        QCOMPARE(Project::open(other).dataset().classes.at(0).skeleton.mirrorPairs.size(), 1U);
        VERIFY_CONTAINS(runCli({"plan", other, "--task", "masks"}).errors,
                        "has no masks to learn from");
    }

    void flipsWaitForKnownPairs()
    {
        const Scratch scratch;
        Dataset dataset = shapedDataset(scratch, 2, 0);
        dataset.classes[0].skeleton.names = {"1", "2"};
        const Path project = scratch / "project";
        Project::openOrCreate(project).add(dataset);
        const auto flipOf = [&](const char* run) {
            runCli({"train", project, "--run", scratch / run, "--model", "fcos-nano", "--task",
                    "keypoints", "--device", "cpu", "--size", "64", "--steps", "1"});
            return readJson(scratch / run / "run.json").at("resolved").at("flip");
        };
        QCOMPARE(flipOf("unknown"), "0");
        runCli({"class", project, "mirror", "dart", "none"});
        QCOMPARE(flipOf("known"), "0.5");
    }

    void aModelThatLacksTheTaskIsRefused()
    {
        for (const char* model : {"yolov3", "mask-rcnn-resnet50"}) {
            const Outcome outcome =
                runCli({"plan", m_project, "--model", model, "--task", "keypoints"});
            QCOMPARE(outcome.status, 2);
            VERIFY_CONTAINS(outcome.errors, "cannot learn the task keypoints");
        }
    }
};

QTEST_GUILESS_MAIN(TasksTest)
#include "tasks_test.moc"

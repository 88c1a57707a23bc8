#include "engine/imaging/image_file.h"
#include "engine/system/files.h"
#include "engine/weights/safetensors.h"
#include "tests/support/cli.h"
#include "tests/support/qt_test.h"

#include <QRegularExpression>

#include <opencv2/core.hpp>

using namespace headroom;
using namespace headroom::test;

class CliTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_project = smallProject(m_scratch);
    Path m_run = m_scratch / "run";
    Outcome m_training;

    Words trainInto(const char* run) const
    {
        return {"train", m_project, "--run", m_scratch / run};
    }

private slots:
    void initTestCase()
    {
        const Path config =
            m_scratch.write("my.yaml", "model: fcos-nano\nsize: 128\nbatch: 2\nsteps: 1\n");
        m_training = runCli(trainInto("run") + Words{"--config", config, "--epochs", "8", "--batch",
                                                     "4", "--micro-batch", "3"});
        QVERIFY2(m_training.status == 0, m_training.errors.c_str());
    }

    void trainReportsAndLogsItsSteps()
    {
        const Json& result = m_training.json;
        QCOMPARE(result["status"], "finished");
        QCOMPARE(result["steps"], 24);
        QVERIFY(result["images_per_second"] > 0 && result["peak_bytes"] > 50 * mebibyte);
        QVERIFY(result["predicted_peak_bytes"] > 0 && result["recoveries"] == 0);

        const std::vector<Json> steps = loggedEvents(m_run, "step");
        QCOMPARE(steps.size(), 24U);
        QVERIFY(steps[0]["step"] == 1 && steps[0]["micro_batch"] == 3 &&
                steps[0]["memory_bytes"] > 0);
        QCOMPARE_LT(steps.back()["loss"].get<double>(), steps.front()["loss"].get<double>());
        QVERIFY(loggedEvents(m_run, "worker").at(0)["pid"] > 0);
        VERIFY_CONTAINS(readFile(m_run / "config.yaml"), "\nbatch: 4\n");
    }

    void evaluateRepeatsTheBestValidation()
    {
        double best = 0;
        for (const Json& validation : loggedEvents(m_run, "validation"))
            best = validation["best"] == true ? validation["ap"].get<double>() : best;
        QCOMPARE_GT(best, 0);
        const Json scores = runCli({"evaluate", m_run}).json;
        QCOMPARE(scores.at("ap").get<double>(), best);
        QCOMPARE(scores.at("classes").at(1).at("name"), "nut");
    }

    void exportPredictAndScoreAgreeWithEvaluate()
    {
        const Path out = m_scratch / "coco";
        QCOMPARE(
            runCli({"export-dataset", m_project, "--format", "coco", "--out", out}).json["images"],
            15);
        const Path truthFile = out / "annotations/instances_val.json";
        const Json truth = readJson(truthFile);
        const auto idOf = [&](const char* list, const char* key, const Json& value) {
            return std::ranges::find_if(truth[list],
                                        [&](const Json& item) { return item[key] == value; })
                ->at("id");
        };
        Json results = runCli({"predict", m_run, out / "images/val", "--threshold", "0.001"}).json;
        for (Json& result : results) {
            result["image_id"] = idOf("images", "file_name", result.at("file_name"));
            result["category_id"] = idOf("categories", "name", result.at("category"));
        }
        QCOMPARE(runCli({"score", "--truth", truthFile, "--detections",
                         m_scratch.write("found.json", toText(results))})
                     .json,
                 runCli({"evaluate", m_run, "--split", "val"}).json);
    }

    void predictDrawsCopiesAndSkipsWhatItCannotRead()
    {
        const Path photo =
            m_scratch.write("photos/sub/a.png", readFile(m_scratch / "images/0.png"));
        m_scratch.write("photos/torn.jpg", "x");
        const Outcome outcome = runCli({"predict", m_run, m_scratch / "photos", "--threshold",
                                        "0.02", "--draw", m_scratch / "drawn"});
        QCOMPARE(outcome.status, 0);
        VERIFY_CONTAINS(outcome.errors, "torn.jpg");
        QCOMPARE(outcome.json.at(0).at("file_name"), "sub/a.png");
        QCOMPARE_GT(cv::norm(readImage(m_scratch / "drawn/sub/a.png"), readImage(photo)), 0);
        QCOMPARE(readFile(photo), readFile(m_scratch / "images/0.png"));
    }

    void commandsThatPredictTakeADeviceAndABudget()
    {
        const Path photo = m_scratch / "images/0.png";
        const Path project = m_scratch / "unlabelled";
        QCOMPARE(runCli({"add-images", project, photo}).status, 0);
        for (const Words& command : {Words{"predict", m_run, photo}, Words{"evaluate", m_run},
                                     Words{"review", m_run}, Words{"suggest", project, m_run}}) {
            QCOMPARE(runCli(command + Words{"--device", "cpu", "--memory", "1GiB"}).status, 0);
            const Outcome starved = runCli(command + Words{"--memory", "50MiB"});
            QCOMPARE(starved.status, 3);
            VERIFY_CONTAINS(starved.errors, "does not fit in 50");
            QCOMPARE(runCli(command + Words{"--device", "cuda:63"}).status, 2);
            QCOMPARE(runCli(command + Words{"--memory", "much"}).status, 2);
        }
    }

    void aRunCanStartFromAnEarlierOne()
    {
        const Words same{"--model", "fcos-nano", "--size", "128",         "--batch",
                         "4",       "--steps",   "1",      "--optimizer", "sgd"};
        QCOMPARE(runCli(trainInto("more") + same + Words{"--weights", m_run / "last.safetensors"})
                     .status,
                 0);
        QCOMPARE_LT(loggedEvents(m_scratch / "more", "step").at(0)["loss"].get<double>(),
                    loggedEvents(m_run, "step").at(0)["loss"].get<double>());
    }

    void withNoNetworkItOffersTheTwoWaysOn()
    {
        const Outcome outcome =
            runCli(trainInto("offline"), {{"HF_HUB_OFFLINE", "1"},
                                          {"HEADROOM_CACHE", pathToQString(m_scratch / "cache")}});
        QCOMPARE(outcome.status, 1);
        for (const char* part :
             {"Cannot download timm/resnet18.a1_in1k", "--weights FILE", "--model fcos-nano"})
            VERIFY_CONTAINS(outcome.errors, part);
        QVERIFY(!fs::exists(m_scratch / "offline"));
    }

    void badInputGetsOneSentenceAndStatus2()
    {
        const Path text = m_scratch.write("notes.txt", "just: [text");
        const Path foreign = m_scratch / "foreign.safetensors";
        writeSafetensors(foreign, {}, {}, {});
        const std::vector<std::pair<Words, std::string>> cases{
            {{"trian"}, "'trian'"},
            {{"info", m_scratch / "nowhere"}, "nowhere"},
            {{"import", m_scratch.write("torn.xml", "<annotation><"), "--project",
              m_scratch / "new"},
             "torn.xml"},
            {trainInto("new") + Words{"--batch", "0"}, "'batch'"},
            {trainInto("new") + Words{"--bogus", "1"}, "--bogus"},
            {trainInto("new") + Words{"--config", text}, "notes.txt"},
            {trainInto("new") + Words{"--weights", text}, "notes.txt"},
            {trainInto("new") + Words{"--weights", foreign},
             "foreign.safetensors: these weights do not fit"},
            {trainInto("new") +
                 Words{"--model", "fcos-resnet18", "--weights", m_run / "best.safetensors"},
             "checkpoint of fcos-nano"},
            {trainInto("new") + Words{"--model", "fcos-nano", "--weights", "pretrained"},
             "no pretrained weights"},
            {trainInto("run"), "holds a run already"},
            {{"resume", m_project}, "no Headroom run"},
            {{"resume", m_run, "--threads", "0"}, "'threads'"},
            {{"stop", m_run}, "not being trained"},
            {{"evaluate", m_run, "--split", "test"}, "no labelled test images"},
            {{"predict", m_run, text}, "notes.txt"},
            {{"predict", m_run, m_scratch / "images", "--threshold", "2"}, "threshold"},
            {{"predict", m_run, m_scratch / "images", "--draw", m_scratch / "images"},
             "new or empty folder"},
            {{"score", "--truth", text, "--detections", text}, "notes.txt"},
        };
        for (const auto& [words, named] : cases) {
            const Outcome outcome = runCli(words);
            VERIFY_CONTAINS(outcome.errors, named);
            // A slow machine shows progress bars as well.
            const qsizetype sentences =
                toQString(outcome.errors).count(QRegularExpression("(?m)^[^[\\n]"));
            QVERIFY2(outcome.status == 2 && sentences == 1, outcome.errors.c_str());
            QVERIFY(outcome.json.contains("error"));
            QVERIFY2(!fs::exists(m_scratch / "new"), named.c_str());
        }
    }

    void infoModelsAndDoctorDescribeWhatIsThere()
    {
        QCOMPARE(runCli({"info", m_project}).json["splits"],
                 Json({{"train", 12}, {"val", 3}, {"test", 0}}));

        const Json models = runCli({"models"}).json;
        QVERIFY(models.at(0)["name"] == "fcos-resnet18" && models[0]["pretrained"] == true);
        QVERIFY(models.at(3)["name"] == "fcos-nano" && models[3]["pretrained"] == false);
        QVERIFY(models[3]["parameters"] > 1'500'000 && models[3]["parameters"] < 2'500'000);

        const Json doctor = runCli({"doctor", "--quick"}).json;
        QCOMPARE(doctor.at("devices").at(0)["name"], "cpu");
        QVERIFY(doctor.at("versions").contains("libtorch"));
    }
};

QTEST_GUILESS_MAIN(CliTest)
#include "cli_test.moc"

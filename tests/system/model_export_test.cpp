#include "engine/commands/export/verification.h"
#include "engine/jobs/worker_process.h"
#include "engine/onnx/session.h"
#include "engine/system/files.h"
#include "tests/support/cli.h"
#include "tests/support/qt_test.h"

#include <opencv2/core.hpp>

using namespace headroom;
using namespace headroom::test;

/// With one small model. conformance_test.cpp exports the others.
class ModelExportTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_project = smallProject(m_scratch);
    Path m_run = m_scratch / "run";

    int train(const Path& run, const Words& more) const
    {
        return runCli(Words{"train", m_project, "--run", run, "--model", "fcos-nano", "--size",
                            "96", "--batch", "4", "--validate-every", "100"} +
                      more)
            .status;
    }

    Outcome exportTo(const char* name, const Words& more = {}) const
    {
        return runCli(Words{"export", m_run, "--out", m_scratch / name} + more);
    }

    std::vector<Path> contentsOf(const char* folder) const
    {
        std::vector<Path> all(fs::directory_iterator(m_scratch / folder), {});
        std::ranges::sort(all);
        return all;
    }

private slots:
    void initTestCase() { QCOMPARE(train(m_run, {"--steps", "30"}), 0); }

    void everyFormIsVerified_data()
    {
        QTest::addColumn<Words>("flags");
        QTest::newRow("complete.onnx") << Words{"--format", "onnx"};
        QTest::newRow("raw.onnx") << Words{"--raw"};
        QTest::newRow("half.onnx") << Words{"--fp16"};
        QTest::newRow("weights.safetensors") << Words{};
        QTest::newRow("half.safetensors") << Words{"--fp16"};
    }

    void everyFormIsVerified()
    {
        QFETCH(const Words, flags);
        const Outcome outcome = exportTo(QTest::currentDataTag(), flags);
        QVERIFY2(outcome.status == 0 && outcome.json["verified"] == true, outcome.errors.c_str());
        const Json& result = outcome.json;
        QCOMPARE_GE(result["boxes_compared"].get<int>(), 30);
        QCOMPARE_GT(result["ap"].get<double>(), 0);
        QCOMPARE(result["ap"], runCli({"evaluate", m_run}).json["ap"]);
        const bool isHalf = contains(QTest::currentDataTag(), "half");
        QCOMPARE_LT(result["max_box_error_px"].get<double>(), isHalf ? 4 : 0.01);
        QCOMPARE(result["bytes"].get<Bytes>() < 5 * mebibyte, isHalf);

        const Path folder = result["folder"].get<Path>();
        VERIFY_CONTAINS(readFile(folder / "README.md"), "| train | 12 |");
        QVERIFY(!contains(readFile(folder / "README.md"), toUtf8(m_scratch.path())));
        QCOMPARE(readJson(folder / "description.json")["names"].size(), 3U);
    }

    void samplesHoldOnlyWhatTheirFileNeeds()
    {
        QCOMPARE(train(m_scratch / "tiled", {"--steps", "10", "--tile", "64"}), 0);
        QCOMPARE(runCli({"export", m_scratch / "tiled", "--out", m_scratch / "tiled.onnx"}).status,
                 0);
        QCOMPARE(exportTo("plain.onnx").status, 0);
        for (const char* sample : {"predict.py", "predict.cpp", "Predict.cs"}) {
            const std::string tiled = readFile(m_scratch / "tiled-onnx" / sample);
            QVERIFY(contains(tiled, "least_agreement") && !contains(tiled, "max_iou") &&
                    !contains(tiled, " only"));
            QCOMPARE_LT(readFile(m_scratch / "plain-onnx" / sample).size(), tiled.size() * 6 / 10);
        }
    }

    void aRawFileTakesABatch()
    {
        QCOMPARE(exportTo("batch.onnx", {"--raw"}).status, 0);
        onnx::Session session(m_scratch / "batch.onnx");
        std::vector<cv::Mat> canvases;
        while (canvases.size() < 5)
            canvases.emplace_back(96, 96, CV_8UC3,
                                  cv::Scalar(50.0 * std::ssize(canvases), 90, 200));
        const cv::Mat all = session.candidates(canvases).boxes;
        QCOMPARE(all.size[0], 5);
        QCOMPARE_LT(cv::norm(all.row(4), session.candidates({canvases[4]}).boxes, cv::NORM_INF),
                    1e-2);
    }

    void weightsAloneLoadElsewhere()
    {
        QCOMPARE(exportTo("away/a.safetensors").status, 0);
        const Path weights = m_scratch / "away/a.safetensors";
        const Words photo{m_scratch / "images/0.png", "--threshold", "0.02"};
        const Json expected = runCli(Words{"predict", m_run} + photo).json;
        QVERIFY(expected.is_array() && !expected.empty());
        QCOMPARE(runCli(Words{"predict", weights} + photo).json, expected);
        QCOMPARE(train(m_scratch / "next", {"--steps", "1", "--weights", weights}), 0);

        const Words again{"export", weights, "--out", m_scratch / "away/a.onnx"};
        VERIFY_CONTAINS(runCli(again).errors, "--images");
        QCOMPARE(runCli(again + Words{"--images", m_scratch / "images"}).json["images"], 15);
    }

    void aFileOfOtherWeightsIsRefused()
    {
        QCOMPARE(train(m_scratch / "other", {"--steps", "30", "--seed", "1"}), 0);
        ExportJob job{ModelSource::ofCheckpoint(m_scratch / "other/best.safetensors"), 0.3,
                      m_scratch / "other.onnx"};
        askWorker<PulseEvent>(job);
        const VerificationSet samples =
            VerificationSet::of(RunFolder::open(m_run), TaskKind::Boxes, {});
        QVERIFY(verify(job, samples, {}, {}).agreement.holds());

        const auto refusal = [&] {
            return errorOf([&] { verify(job, samples, {}, {}); }).value().cause();
        };
        job.threshold = 0.002;
        VERIFY_CONTAINS(refusal(), "does not apply its score threshold");
        job.source.file = m_run / "best.safetensors";
        VERIFY_CONTAINS(refusal(), "objects differ");
    }

    void aFailureLeavesTheEarlierFile()
    {
        QCOMPARE(exportTo("kept/a.onnx").status, 0);
        const std::vector<Path> before = contentsOf("kept");
        const std::string digest = sha256OfFile(m_scratch / "kept/a.onnx");
        const Path images = m_scratch / "images";
        fs::rename(images, m_scratch / "aside");
        const Outcome outcome = exportTo("kept/a.onnx", {"--raw"});
        fs::rename(m_scratch / "aside", images);
        VERIFY_CONTAINS(outcome.errors, "12.png");
        QCOMPARE(contentsOf("kept"), before);
        QCOMPARE(sha256OfFile(m_scratch / "kept/a.onnx"), digest);
    }

    void onlyItsOwnFilesAreReplaced()
    {
        const Path theirs = m_scratch.write("own/a.onnx", "theirs");
        VERIFY_CONTAINS(exportTo("own/a.onnx").errors, "not an earlier Headroom export");
        QCOMPARE(readFile(theirs), "theirs");
        QCOMPARE(exportTo("own/a.onnx", {"--replace"}).status, 0);

        const Path edited = m_scratch.write("own/a-onnx/predict.py", "edited");
        VERIFY_CONTAINS(exportTo("own/a.onnx", {"--raw"}).errors, "predict.py has been edited");
        QCOMPARE(readFile(edited), "edited");
        VERIFY_CONTAINS(readFile(m_scratch / "own/a-onnx/predict.cpp"), "runRaw");

        m_scratch.write("own/a-onnx/description.json", R"({"format_version": 2})");
        VERIFY_CONTAINS(exportTo("own/a.onnx").errors, "a newer Headroom");
    }

    void badRequestsNameTheirCause()
    {
        const std::vector<std::pair<Outcome, std::string>> cases{
            {exportTo("bad.onnx", {"--format", "tflite"}), "tflite"},
            {exportTo("bad.safetensors", {"--raw"}), "can be exported in raw form"},
            {exportTo("bad.onnx", {"--fp16", "--images", m_scratch / "images"}),
             "verified by its score"},
            {exportTo("images"), "this is a folder"},
            {exportTo("run/best.safetensors", {"--replace"}), "checkpoint"}};
        for (const auto& [outcome, cause] : cases) {
            QCOMPARE(outcome.status, 2);
            VERIFY_CONTAINS(outcome.errors, cause);
        }
        QVERIFY(!fs::exists(m_scratch / "bad.onnx"));
    }
};

QTEST_GUILESS_MAIN(ModelExportTest)
#include "model_export_test.moc"

#include "engine/commands/export/export_model.h"
#include "engine/commands/training/planning.h"
#include "engine/commands/training/training.h"
#include "engine/system/files.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

/// A model that is one file and one row of the catalogue gets all that the others have.
class ToyModelTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_project = smallProject(m_scratch);
    Settings m_settings{.model = "toy",
                        .size = 104,
                        .steps = 300,
                        .batch = 2,
                        .validateEvery = 20,
                        .microBatch = 1};

    Path run(const char* name) const { return m_scratch / name; }

private slots:
    void itIsPlanned()
    {
        const FitAssessment roomy = planRun(m_project, m_settings, {}, {});
        QVERIFY(roomy.fits && roomy.profile.trainable > 0 && roomy.profile.trainable < mebibyte);
        Settings tight = m_settings;
        tight.memory = roomy.minimum / 2;
        QVERIFY(!planRun(m_project, tight, {}, {}).fits);
    }

    void itResumesToTheSameWeights()
    {
        const EventSink ignore = [](const Event&) {};
        const EndEvent whole = trainRun(m_project, run("straight"), m_settings, {}, ignore);
        QVERIFY2(whole.status == RunStatus::Finished, whole.message.c_str());

        bool hasStepped = false;
        const EndEvent part =
            trainRun(m_project, run("stopped"), m_settings,
                     {.stopRequested = [&] { return hasStepped; }}, [&](const Event& event) {
                         hasStepped = hasStepped || std::holds_alternative<StepEvent>(event);
                     });
        QVERIFY(part.status == RunStatus::Stopped && part.steps > 0 && part.steps < whole.steps);
        QCOMPARE(resumeRun(run("stopped"), {}, {}, ignore).status, RunStatus::Finished);
        QCOMPARE(sha256OfFile(run("stopped") / "last.safetensors"),
                 sha256OfFile(run("straight") / "last.safetensors"));
    }

    void itIsExportedInBothForms()
    {
        for (const bool raw : {false, true}) {
            const ExportedModel exported = exportModel(
                {.run = run("straight"), .file = m_scratch / "toy.onnx", .raw = raw}, {});
            QVERIFY(exported.verification.agreement.holds());
            QVERIFY(!raw || exported.canvas->longestSide() == 104); // Padded by its own multiple.
        }
    }
};

QTEST_GUILESS_MAIN(ToyModelTest)
#include "toy_model_test.moc"

#include "engine/commands/training/training.h"
#include "engine/system/files.h"
#include "engine/text/text.h"
#include "tests/support/moving_objects.h"
#include "tests/ui/driver.h"
#include "ui/predict/predict_page.h"
#include "ui/review/review_page.h"

#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QTabBar>

using namespace headroom;
using namespace headroom::test;
using namespace headroom::ui;

/// What is done with trained runs: the Review and Predict pages.
class ResultsTest : public QObject {
    Q_OBJECT

    Driver m_user;
    Path m_project = smallProject(m_user.scratch, 12, 6);

    void train(const char* name, int steps) const
    {
        trainRun(m_project, m_project / "runs" / name,
                 {.model = "fcos-nano", .size = 96, .steps = steps, .batch = 4}, {},
                 [](const Event&) {});
    }

    ReviewPage& page() const { return *m_user.find<ReviewPage>(); }

private slots:
    void initTestCase()
    {
        train("run-1", 2);
        train("run-2", 120);
        m_user.open(m_project, MainWindow::Page::Review);
        AWAIT(m_user.rowsOf("classScores") == 3);
    }

    void aFixedMistakeChangesTheScoreWithNoNewPrediction()
    {
        QCOMPARE(page().predictedImages(), 6U);
        m_user.find<QDoubleSpinBox>("threshold")->setValue(0.01);
        AWAIT(page().review().threshold == 0.01);
        const double before = page().review().scores.primary();
        const std::size_t objects = m_user.dataset().boxCount();
        m_user.clickTab("reviewTabs", 1);
        m_user.find<QTabBar>("mistakeKinds")->setCurrentIndex(1);
        // The first ones may only repeat a label.
        for (int tried = 0; tried < 30 && m_user.dataset().boxCount() == objects; ++tried) {
            m_user.press("Y");
            m_user.press("Right");
        }
        QCOMPARE(m_user.dataset().boxCount(), objects + 1);
        AWAIT(page().review().scores.primary() != before);

        m_user.window->document().undoStack().setIndex(0);
        AWAIT(page().review().scores.primary() == before);
        QCOMPARE(page().predictedImages(), 6U);
    }

    void predictionsOutlastTheWindow()
    {
        m_user.restart();
        m_user.open(m_project, MainWindow::Page::Review);
        AWAIT(m_user.rowsOf("classScores") == 3);
        QCOMPARE(page().predictedImages(), 0U);
        m_user.type("classFilter", "NUT");
        QCOMPARE(m_user.rowsOf("classScores"), 1);
    }

    void twoRunsAreCompared()
    {
        m_user.clickTab("reviewTabs", 2);
        AWAIT(m_user.rowsOf("runDifferences") > 0);
        const std::string verdict = m_user.find<QLabel>("verdict")->text().toStdString();
        QVERIFY2(contains(verdict, "On the same 6 images"), verdict.c_str());
        QVERIFY2(contains(verdict, "run-2 is better by more than the noise"), verdict.c_str());
    }

    void aVideoIsCountedSavedAndSentToTheProject()
    {
        m_user.press("Ctrl+6");
        m_user.drop(writeMovingScene(m_user.scratch / "belt.mp4", 40));
        PredictionResults& results = m_user.find<PredictPage>()->results();
        AWAIT(results.totals() && results.totals()->frames() == 40 &&
              m_user.isUsable("saveResults"));
        QCOMPARE(m_user.rowsOf("frameCounts"), 40);

        m_user.find<QAction>("saveCounts")->trigger();
        const Path table = m_user.scratch / "counts.csv";
        auto* dialog = m_user.find<QFileDialog>();
        dialog->findChild<QLineEdit*>()->setText(pathToQString(table));
        static_cast<QDialog*>(dialog)->accept();
        AWAIT(m_user.bannerWith("Saved"));
        const std::vector<std::string> rows = split(readText(table), "\n");
        QCOMPARE(rows.size(), 41U);
        QVERIFY2(contains(rows[26], "belt.mp4,25,1.000,"), rows[26].c_str());

        m_user.find<QSlider>("position")->setValue(30);
        m_user.click("sendToProject");
        AWAIT(m_user.dataset().images.size() == 19);
        QVERIFY(m_user.dataset().images.back().file.filename() == "frame_000030.jpg" &&
                m_user.dataset().images.back().size == movingSceneSize);
    }
};

QTEST_MAIN(ResultsTest)
#include "results_test.moc"

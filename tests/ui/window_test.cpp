#include "engine/commands/project/contents.h"
#include "engine/commands/runs/runs.h"
#include "engine/project/project.h"
#include "engine/system/files.h"
#include "tests/support/shaped_scenes.h"
#include "tests/support/watched_run.h"
#include "tests/ui/driver.h"
#include "ui/annotate/annotate_page.h"
#include "ui/train/plan_panel.h"
#include "ui/train/run_view.h"
#include "ui/train/settings_editor.h"
#include "ui/train/settings_form.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/chart.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QInputDialog>
#include <QLabel>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSlider>
#include <QTimer>

#include <csignal>

using namespace headroom;
using namespace headroom::test;
using namespace headroom::ui;

class WindowTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Driver> m_user;

    const History& history() const { return m_user->find<RunView>()->history(); }
    const Image& image() const { return *m_user->find<AnnotatePage>()->editor().image(); }
    Settings settings() const { return m_user->find<SettingsEditor>()->settings().value(); }
    int rowsOf(const char* view) const { return m_user->rowsOf(view); }
    bool hasEnded(RunStatus status) const
    {
        return history().end && history().end->status == status && !m_user->isUsable("stop");
    }

    void chooseSmallRun(const char* steps) const
    {
        m_user->find<SettingsEditor>()->change({{"model", "fcos-nano"},
                                                {"steps", steps},
                                                {"threads", "1"},
                                                {"validate-every", "10"},
                                                {"device", "cpu"}});
        m_user->type("size", "96");
        m_user->type("batch", "4");
    }

    void labelSixImages(const Dataset& truth) const
    {
        m_user->press("Ctrl+2");
        for (const ObjectClass& one : truth.classes) {
            m_user->type("newClass", toQString(one.name));
            m_user->press("Return");
        }
        for (const Image& scene : std::span(truth.images).first(6)) {
            AWAIT(m_user->canvas()->hasPicture() && image().file == scene.file);
            for (const Annotation& annotation : scene.annotations) {
                m_user->press("W");
                m_user->drag({annotation.shape.box.x, annotation.shape.box.y},
                             {annotation.shape.box.right(), annotation.shape.box.bottom()});
                m_user->press(std::to_string(truth.labelOf(annotation.classId) + 1).c_str());
            }
            QCOMPARE(image().annotations.size(), scene.annotations.size());
            m_user->press("N");
        }
        QCOMPARE(m_user->dataset().labelledImages(Split::Val).size(), 1U);
    }

    void trainAndReduce() const
    {
        m_user->press("Ctrl+3");
        chooseSmallRun("160");
        m_user->click("start");
        AWAIT(history().lastStep() > 0);
        // Paused, the run cannot end before the click arrives.
        m_user->click("pause");
        AWAIT(m_user->isUsable("reduceBatch"));
        VERIFY_CONTAINS(
            m_user->find<QPushButton>("reduceBatch")->accessibleDescription().toStdString(),
            "the same result");
        m_user->click("reduceBatch");
        AWAIT(fs::exists(m_user->window->document().folder() / "runs/run-1/adjustments.json"));
        m_user->click("resume");
        AWAIT(hasEnded(RunStatus::Finished));
        QVERIFY(history().steps.front().microBatch == 4 && history().steps.back().microBatch == 2);
        QCOMPARE(m_user->find<Chart>("memoryChart")->markCount(), 1);
        QCOMPARE(rowsOf("predictions"), 1);
    }

    void acceptSuggestions() const
    {
        m_user->press("Ctrl+2");
        m_user->find<QSlider>("confidence")->setValue(0);
        m_user->press("Shift+S");
        AWAIT(!image().suggestions.empty());
        QVERIFY(!image().labelled && image().annotations.empty());
#ifdef Q_OS_UNIX
        // Another test's training may have ended the worker already.
        if (const std::optional<std::int64_t> pid =
                m_user->window->document().predictions()->workerPid())
            ::kill(static_cast<pid_t>(*pid), SIGKILL);
        m_user->press("Shift+X");
        QVERIFY(image().suggestions.empty());
        m_user->press("S");
        AWAIT(!image().suggestions.empty());
#endif
        const std::size_t offered = image().suggestions.size();
        m_user->press("X");
        m_user->press("Shift+Y");
        QVERIFY(image().labelled && image().annotations.size() < offered &&
                image().suggestions.empty());
    }

    void reviewMistakes() const
    {
        m_user->press("Ctrl+4");
        AWAIT(rowsOf("classScores") == 3);
        m_user->clickTab("reviewTabs", 1);
        m_user->find<QDoubleSpinBox>("threshold")->setValue(0.99);
        const Image& val = *m_user->dataset().labelledImages(Split::Val).at(0);
        AWAIT(rowsOf("findings") == std::ssize(val.annotations));
        m_user->clickRow("findings", 0);
        QVERIFY(m_user->canvas()->isVisible() && image().id == val.id);
        QCOMPARE(m_user->find<AnnotatePage>()->editor().selection().size(), 1U);
    }

private slots:
    void initTestCase() { qputenv("HF_HUB_OFFLINE", "1"); }
    void init() { m_user = std::make_unique<Driver>(); }
    void cleanup() { m_user.reset(); }

    void fromAnEmptyProjectToAReview()
    {
        const Dataset truth = smallDataset(m_user->scratch, 8, 0);
        m_user->click("new");
        QTest::keyClick(m_user->find<QInputDialog>(), Qt::Key_Return);
        AWAIT(m_user->window->document().isOpen());
        m_user->window->activateWindow();
        m_user->drop(m_user->scratch / "images");
        AWAIT(rowsOf("images") == 8 && m_user->window->isActiveWindow());

        for (const auto& stage : std::vector<std::function<void()>>{
                 [&] { labelSixImages(truth); }, [this] { trainAndReduce(); },
                 [this] { acceptSuggestions(); }, [this] { reviewMistakes(); }}) {
            if (!QTest::currentTestFailed())
                stage();
        }
    }

    void anImportShowsImagesAndLinksItsProblems()
    {
        exportDataset(smallProject(m_user->scratch), {"coco"}, m_user->scratch / "parts", {});
        m_user->drop(m_user->scratch / "parts");
        QTest::keyClick(m_user->find<QLineEdit>("source"), Qt::Key_Return);
        AWAIT(rowsOf("images") == 15 && m_user->bannerWith("Images added: 15"));

        const Image gone = m_user->dataset().images.back();
        fs::remove(gone.file);
        m_user->clickTab("datasetTabs", 2);
        AWAIT(rowsOf("problems") > 0);
        m_user->clickChild("problems", 0, 0);
        QVERIFY(m_user->canvas()->isVisible() && image().id == gone.id);
    }

    void aModelIsChosenFromTheComparison()
    {
        m_user->open(smallProject(m_user->scratch), MainWindow::Page::Train);
        m_user->click("compareModels");
        QVERIFY(m_user->find<QLabel>("recommendation")->text().contains("fcos-resnet18"));
        m_user->clickRow("models", 3);
        QTest::keyClick(m_user->find<QDialog>(), Qt::Key_Return);
        QCOMPARE(m_user->find<QComboBox>("model")->currentText(), "fcos-nano");
    }

    void aBadProjectIsExplained()
    {
        m_user->window->openProject(m_user->scratch / "<b>nowhere");
        AWAIT(m_user->bannerWith("<b>nowhere: there is no Headroom project"));
        QVERIFY(m_user->isUsable("sample"));
    }

    void aRuinedProjectOffersItsLatestCopy()
    {
        const Path project = smallProject(m_user->scratch);
        writeFile(project / "project.sqlite", "");
        m_user->window->openProject(project);
        AWAIT(m_user->bannerWith("automatic copy"));
        QTest::mouseClick(m_user->bannerWith("automatic copy")->findChild<QPushButton*>(),
                          Qt::LeftButton);
        AWAIT(rowsOf("images") == 15);
    }

    void formYamlAndPlanStayInStep()
    {
        m_user->open(smallProject(m_user->scratch), MainWindow::Page::Train);
        auto* yaml = m_user->find<QPlainTextEdit>("yaml");
        m_user->type("batch", "0");
        QVERIFY(!m_user->isUsable("start"));
        m_user->type("batch", "3");
        QVERIFY(m_user->isUsable("start") && yaml->toPlainText().contains("\nbatch: 3\n"));
        yaml->setPlainText("size: big");
        QVERIFY(!m_user->isUsable("start"));
        yaml->setPlainText("model: fcos-nano\nsize: 2048\nmemory: 400MiB\nthreads: 1\ndevice: cpu");

        const std::optional<PlanPreview>& preview = m_user->find<PlanPanel>()->preview();
        AWAIT(preview && !preview->assessment.fits);
        m_user->click("reduceResolution");
        QCOMPARE(settings().size, 1632);
        m_user->click("undoReduction");
        QVERIFY(settings().size == 2048 && !settings().microBatch);
        m_user->click("suggestion");
        AWAIT(preview && preview->assessment.fits);
        m_user->click("fit");
        QVERIFY(!settings().memory);
        m_user->clickTab("trainTabs", 1);
        AWAIT(rowsOf("samples") == 12);
    }

    void aRunIsStoppedAndOfferedAgainInANewWindow()
    {
        const Path project = smallProject(m_user->scratch);
        m_user->open(project, MainWindow::Page::Train);
        chooseSmallRun("60");
        m_user->click("start");
        AWAIT(history().lastStep() > 1);
        QTimer::singleShot(
            0, [this] { m_user->find<QMessageBox>()->button(QMessageBox::No)->click(); });
        QVERIFY(!m_user->window->close());
        m_user->click("stop");
        AWAIT(hasEnded(RunStatus::Stopped));
        const std::int64_t stoppedAt = history().lastStep();

        m_user->restart();
        m_user->click("recent");
        AWAIT(m_user->bannerWith("run-1 did not finish"));
        QVERIFY(m_user->find<Chart>("memoryChart")->valueCount("used") == stoppedAt &&
                settings().size == 96);
        QTest::mouseClick(m_user->bannerWith("run-1")->findChild<QPushButton*>(), Qt::LeftButton);
        AWAIT(hasEnded(RunStatus::Finished));
        QCOMPARE(m_user->find<Chart>("lossChart")->toCsv().count("\"total\""), 60);
    }

    void runsAreQueuedComparedAndTrainedMore()
    {
        const Path project = smallProject(m_user->scratch);
        m_user->open(project, MainWindow::Page::Train);
        chooseSmallRun("2");
        m_user->click("start");
        m_user->type("batch", "2");
        m_user->click("start");
        QCOMPARE(rowsOf("queue"), 1);
        AWAIT(fs::exists(project / "runs/run-2") && hasEnded(RunStatus::Finished));

        m_user->clickTab("trainTabs", 3);
        AWAIT(rowsOf("runs") == 2);
        m_user->find<QAbstractItemView>("runs")->selectAll();
        QCOMPARE(rowsOf("differences"), 1);
        m_user->clickRow("runs", 1);
        m_user->click("trainMore");
        m_user->find<QInputDialog>()->setIntValue(3);
        m_user->find<QInputDialog>()->accept();
        AWAIT(fs::exists(project / "runs/run-3") && hasEnded(RunStatus::Finished));
        VERIFY_CONTAINS(readFile(project / "runs/run-3/config.yaml"), "run-1/best.safetensors");
        QVERIFY(history().totalSteps == 3 && settings().weights == "auto");
        QCOMPARE(latestSettings(project, {}).weights, "auto");
    }

    void theQueueSurvivesClosingAndAPrunedRunCannotResume()
    {
        const Path project = smallProject(m_user->scratch);
        m_user->open(project, MainWindow::Page::Train);
        chooseSmallRun("5000");
        m_user->click("start");
        chooseSmallRun("2");
        m_user->click("start");
        AWAIT(history().best().has_value());
        m_user->click("reduceResolution");
        AWAIT(settings().size < 96);
        m_user->click("stop");
        AWAIT(hasEnded(RunStatus::Stopped) && m_user->isUsable("resume"));
        pruneRun(project / "runs/run-1", Pruning::KeepBest);

        m_user->restart();
        m_user->open(project, MainWindow::Page::Train);
        QVERIFY(rowsOf("queue") == 1 && !m_user->isUsable("resume"));
        m_user->click("startQueue");
        AWAIT(hasEnded(RunStatus::Finished) && history().totalSteps == 2);
        QVERIFY(!fs::exists(project / "queue"));
    }

    void valImagesAloneAreOfferedASplit()
    {
        const Path project = smallProject(m_user->scratch, 0, 10);
        m_user->open(project, MainWindow::Page::Train);
        m_user->click("splitForTraining");
        m_user->find<QMessageBox>()->button(QMessageBox::Ok)->click();
        AWAIT(m_user->dataset().hasObjects(Split::Train) && !m_user->isUsable("splitForTraining"));
    }

    void withNoNetworkTheOtherModelIsOffered()
    {
        const QByteArray cache = qgetenv("HEADROOM_CACHE");
        qputenv("HEADROOM_CACHE", toUtf8(m_user->scratch / "cache"));
        const auto restore = qScopeGuard([cache] { qputenv("HEADROOM_CACHE", cache); });
        m_user->open(smallProject(m_user->scratch), MainWindow::Page::Train);
        m_user->type("size", "96");
        m_user->click("start");
        AWAIT(m_user->bannerWith("Cannot download"));
        QTest::mouseClick(
            m_user->bannerWith("Cannot download")->findChildren<QPushButton*>().last(),
            Qt::LeftButton);
        AWAIT(history().lastStep() > 0);
        QCOMPARE(settings().model, "fcos-nano");
    }

    void theSampleOutlivesItsWorkerAndIsSavedOnClosing()
    {
        m_user->click("sample");
        AWAIT(history().lastStep() > 0);
        const Path run = m_user->scratch / "projects/Sample/runs/run-1";
#ifndef Q_OS_WIN
        kill(workerOf(run), SIGKILL);
        AWAIT(m_user->bannerWith("was killed") && loggedEvents(run, "start").size() == 2);
#endif
        m_user->press("Ctrl+2");
        AWAIT(m_user->canvas()->hasPicture());
        m_user->press("Space");
        QVERIFY(image().reviewed);
        m_user->window.reset();
        QCOMPARE(History::read(run / "events.jsonl").end.value().status, RunStatus::Stopped);
    }

    void theTrainPageOffersTheTasksThatTheLabelsAllow()
    {
        const auto offered = [this] {
            const QAbstractItemModel* tasks = m_user->find<QComboBox>("task")->model();
            QStringList names;
            for (int row = 0; row < tasks->rowCount(); ++row) {
                if (tasks->index(row, 0).flags().testFlag(Qt::ItemIsEnabled))
                    names << tasks->index(row, 0).data().toString();
            }
            return names.join(' ');
        };
        const Scratch other;
        m_user->open(smallProject(other, 2, 0), MainWindow::Page::Train);
        AWAIT(offered() == "boxes");
        QCOMPARE(settings().task, TaskKind::Boxes);

        m_user->open(shapedProject(m_user->scratch, 2, 0), MainWindow::Page::Train);
        AWAIT(offered() == "boxes masks keypoints oriented semantic");
        QCOMPARE(settings().task, TaskKind::Keypoints);

        const Scratch painted;
        Dataset maps = shapedDataset(painted, 2, 0);
        for (Image& image : maps.images)
            image.annotations = {{.classId = 1,
                                  .shape = Shape::stuff({image.size, {0, image.size.pixels()}}),
                                  .id = 1}};
        Project::openOrCreate(painted / "project").add(maps);
        m_user->open(painted / "project", MainWindow::Page::Train);
        AWAIT(offered() == "boxes semantic");
        QCOMPARE(settings().task, TaskKind::Semantic);
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"

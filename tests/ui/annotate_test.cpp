#include "engine/commands/project/editing.h"
#include "engine/project/project.h"
#include "tests/ui/driver.h"
#include "ui/annotate/annotate_page.h"
#include "ui/annotate/key_sheet.h"
#include "ui/annotate/object_list.h"

#include <QAbstractItemModelTester>
#include <QLabel>
#include <QMessageBox>
#include <QProcess>
#include <QSlider>

#include <format>

using namespace headroom;
using namespace headroom::test;
using namespace headroom::ui;

namespace {

constexpr const char* doomedProject = "HEADROOM_TEST_DOOMED_PROJECT";

/// To the nearest pixel, since the mouse cannot be placed more finely.
std::vector<Box> boxesOf(const Image& image)
{
    std::vector<Box> boxes;
    for (const Annotation& annotation : image.annotations) {
        const Box& box = annotation.shape.box;
        boxes.push_back(
            {std::round(box.x), std::round(box.y), std::round(box.width), std::round(box.height)});
    }
    return boxes;
}

/// Makes an object of three clicks.
class TriangleTool : public Tool {
public:
    explicit TriangleTool(Document& document) : m_editor(document) { m_editor.setImage(1); }

    bool press(const Pointer& pointer) override
    {
        m_corners.push_back(pointer.position);
        return true;
    }

    void release(const Pointer& /*pointer*/) override
    {
        if (m_corners.size() < 3)
            return;
        const Mask mask(std::vector<Polygon>{std::exchange(m_corners, {})});
        m_editor.addObject("Draw a triangle", {mask.extent(), {mask}});
    }

    void move(const Pointer& /*pointer*/) override {}
    bool isUnfinished() const override { return !m_corners.empty(); }
    bool cancel() override { return !std::exchange(m_corners, {}).empty(); }
    void paint(OverlayPainter& /*painter*/) const override {}
    std::optional<Qt::CursorShape> cursorAt(const Pointer& /*pointer*/) const override
    {
        return Qt::CrossCursor;
    }

private:
    ImageEditor m_editor;
    Polygon m_corners;
};

} // namespace

class AnnotateTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Driver> m_user;
    Path m_project;

    const Image& image() const { return *m_user->find<AnnotatePage>()->editor().image(); }

    void pressAll(std::initializer_list<const char*> keys) const
    {
        for (const char* key : keys)
            m_user->press(key);
    }

    void answerTheQuestion(const QString& answer) const
    {
        const QList<QAbstractButton*> buttons = m_user->find<QMessageBox>()->buttons();
        (*std::ranges::find(buttons, answer, &QAbstractButton::text))->click();
        m_user->window->activateWindow();
        AWAIT(m_user->window->isActiveWindow() && !m_user->find<QMessageBox>());
    }

    void suggest(const std::vector<Suggestion>& suggestions) const
    {
        QVERIFY(Project::open(m_project).apply(
            setSuggestions(m_user->dataset(), {{image().id, suggestions}})));
        AWAIT(image().suggestions == suggestions);
    }

private slots:
    /// Three unlabelled images of 100 by 80, and two classes.
    void init()
    {
        m_user = std::make_unique<Driver>();
        Dataset dataset{{{1, "cat"}, {2, "dog"}}};
        for (int index = 0; index < 3; ++index)
            dataset.images.push_back(
                {.file = m_user->scratch.writeImage(std::format("{}.png", index)),
                 .size = {100, 80}});
        m_project = m_user->scratch / "project";
        Project::openOrCreate(m_project).add(dataset);
        m_user->open(qEnvironmentVariableIsSet(doomedProject)
                         ? toPath(qEnvironmentVariable(doomedProject))
                         : m_project,
                     MainWindow::Page::Annotate);
    }

    void cleanup()
    {
        AWAIT(m_user->window->document().isStored());
        QCOMPARE(Project::open(m_user->window->document().folder()).dataset(), m_user->dataset());
        m_user.reset();
    }

    void boxesAreDrawnMovedAndResized()
    {
        const QAbstractItemModelTester tester(m_user->find<ObjectList>()->model());
        m_user->drag({40, 30}, {10, 10});
        QCOMPARE(boxesOf(image()), std::vector<Box>({{10, 10, 30, 20}}));
        QVERIFY(image().labelled && image().split == Split::Train);
        m_user->drag({25, 20}, {30, 25});
        m_user->drag({45, 35}, {55, 50});
        QCOMPARE(boxesOf(image()), std::vector<Box>({{15, 15, 40, 35}}));
        m_user->drag({30, 30}, {99, 30});
        QCOMPARE(boxesOf(image()), std::vector<Box>({{60, 15, 40, 35}}));

        m_user->drag({5, 70}, {5, 70});
        m_user->press("W");
        m_user->drag({70, 20}, {80, 30});
        QCOMPARE(boxesOf(image()), std::vector<Box>({{60, 15, 40, 35}, {70, 20, 10, 10}}));
        QCOMPARE(m_user->find<ObjectList>()->model()->rowCount(), 2);
    }

    void aDragCanBeCancelled()
    {
        QTest::mousePress(m_user->canvas(), Qt::LeftButton, {}, m_user->onCanvas({10, 10}));
        QTest::mouseMove(m_user->canvas(), m_user->onCanvas({50, 50}));
        m_user->press("Esc");
        QTest::mouseRelease(m_user->canvas(), Qt::LeftButton, {}, m_user->onCanvas({50, 50}));
        QVERIFY(image().annotations.empty());
    }

    void keysWorkOnTheSelection()
    {
        m_user->drag({10, 10}, {30, 30});
        m_user->drag({50, 10}, {70, 30});
        m_user->drag({5, 5}, {90, 40}, Qt::ShiftModifier);
        pressAll({"2", "Right", "Right", "Shift+Down"});
        QCOMPARE(boxesOf(image()), std::vector<Box>({{12, 20, 20, 20}, {52, 20, 20, 20}}));
        QVERIFY(image().annotations[0].classId == 2 && image().annotations[1].classId == 2);

        pressAll({"Ctrl+Z", "Esc", ".", "Ctrl+Right", "Ctrl+D"});
        QCOMPARE(boxesOf(image()),
                 std::vector<Box>({{10, 10, 21, 20}, {50, 10, 20, 20}, {15, 15, 21, 20}}));
        pressAll({"Ctrl+A", "Del"});
        QVERIFY(image().annotations.empty() && !image().labelled);
        pressAll({"Ctrl+Z", "Ctrl+Y", "B"});
        QCOMPARE(image().annotations.size(), 1U);
    }

    void boxesCarryOverToOtherImages()
    {
        m_user->drag({10, 10}, {30, 30});
        const std::vector<Annotation> first = image().annotations;
        pressAll({"Ctrl+C", "D", "P", "P"});
        QVERIFY(image().id == 2 && image().annotations == first);
        pressAll({"N", "Ctrl+V", "Space"});
        QVERIFY(image().id == 3 && image().annotations == first && image().reviewed);
        m_user->press("E");
        answerTheQuestion("Delete the objects");
        pressAll({"A", "A"});
        QVERIFY(m_user->dataset().images[2].labelled &&
                m_user->dataset().images[2].annotations.empty());
        m_user->press("Ctrl+Z");
        QVERIFY(image().id == 3 && image().annotations == first);
    }

    void aDragOutlastsAnEditThatArrivesMeanwhile()
    {
        m_user->drag({10, 10}, {30, 30});
        m_user->drag({60, 10}, {80, 30});
        QTest::mousePress(m_user->canvas(), Qt::LeftButton, {}, m_user->onCanvas({70, 20}));
        QTest::mouseMove(m_user->canvas(), m_user->onCanvas({70, 40}));
        // It also changes where the dragged object is in the list.
        m_user->window->document().perform(
            "Delete", setObjects(m_user->dataset(), image().id, {image().annotations.at(1)}));
        QTest::mouseMove(m_user->canvas(), m_user->onCanvas({70, 60}));
        QTest::mouseRelease(m_user->canvas(), Qt::LeftButton, {}, m_user->onCanvas({70, 60}));
        QCOMPARE(boxesOf(image()), std::vector<Box>({{60, 50, 20, 20}}));
    }

    void aToolCanTakeSeveralClicks()
    {
        Canvas& canvas = *m_user->canvas();
        canvas.prefer(canvas.addTool(std::make_unique<TriangleTool>(m_user->window->document())));
        for (const Point corner : {Point{10, 10}, Point{50, 10}, Point{10, 40}})
            QTest::mouseClick(&canvas, Qt::LeftButton, {}, m_user->onCanvas(corner));
        m_user->drag({15, 15}, {25, 35});
        QCOMPARE(boxesOf(image()), std::vector<Box>({{20, 30, 40, 30}}));
        QVERIFY(image().annotations[0].shape.contains({25, 35}) &&
                !image().annotations[0].shape.contains({55, 55}));
    }

    void spaceAcceptsTheSuggestionsOnShow()
    {
        suggest(
            {{1, {10, 10, 20, 20}, 0.9}, {2, {50, 10, 20, 20}, 0.4}, {1, {10, 50, 9, 9}, 0.06}});
        m_user->find<QSlider>("confidence")->setValue(95);
        m_user->press("Space");
        QVERIFY(!image().labelled && m_user->bannerWith("below the chosen confidence"));
        m_user->find<QSlider>("confidence")->setValue(70);
        m_user->press("Space");
        QVERIFY(image().annotations.size() == 1 && image().isUnfinished());
        m_user->find<QSlider>("confidence")->setValue(30);
        m_user->press("Space");
        QCOMPARE(boxesOf(image()), std::vector<Box>({{10, 10, 20, 20}, {50, 10, 20, 20}}));
        QVERIFY(image().reviewed && image().suggestions.empty());
    }

    void theNextUnlabelledImageMayBeAnUnfinishedOne()
    {
        suggest({{1, {10, 10, 20, 20}, 0.9}, {2, {50, 10, 20, 20}, 0.4}});
        pressAll({"Y", "D", "E", "D", "E", "N"});
        QVERIFY(image().id == 1 && image().isUnfinished());
    }

    void noStrayLetterDeletesBoxes()
    {
        QVERIFY(Project::open(m_project).apply(addClass(m_user->dataset(), 3, "fuse")));
        AWAIT(m_user->dataset().hasClass(3));
        m_user->drag({10, 10}, {30, 30});
        QWidget* list = m_user->find<AnnotatePage>()->findChild<QWidget*>("classes");
        list->setFocus();
        pressAll({"F", "U", "S", "E"});
        QVERIFY(image().annotations.size() == 1 && !m_user->find<QMessageBox>());
        m_user->press("Return");
        QCOMPARE(image().annotations.at(0).classId, 3);

        m_user->press("E");
        answerTheQuestion("Cancel");
        QCOMPARE(image().annotations.size(), 1U);
    }

    void theSelectionStaysOnItsBoxThroughAnUndo()
    {
        m_user->drag({10, 10}, {30, 30});
        m_user->drag({50, 10}, {70, 30});
        pressAll({"Esc", ".", "Del", ".", "Ctrl+Z", "Del"});
        QCOMPARE(boxesOf(image()), std::vector<Box>({{10, 10, 20, 20}}));
    }

    void zoomingKeepsThePointUnderTheCursor()
    {
        const QPointF anchor = m_user->onCanvas({20, 60});
        const Viewport& view = m_user->canvas()->viewport();
        const double fitted = view.zoom();
        QWheelEvent turn(anchor, anchor, {}, {0, 360}, {}, {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(m_user->canvas(), &turn);
        QVERIFY(view.zoom() > 1.5 * fitted &&
                (m_user->onCanvas({20, 60}) - anchor).manhattanLength() <= 2);
        m_user->press("Ctrl+F");
        QCOMPARE(view.zoom(), fitted);

        const auto brightness = [&] {
            return m_user->canvas()
                ->grab()
                .toImage()
                .pixelColor(m_user->onCanvas({50, 40}))
                .green();
        };
        const int before = brightness();
        m_user->canvas()->changeView([](Viewport& changed) { changed.setTone(0.5, 0); });
        QVERIFY(before == 100 && brightness() > 140);
    }

    void theSheetListsTheKeys()
    {
        m_user->press("F1");
        QVERIFY(m_user->find<KeySheet>());
        QVERIFY(std::ranges::count(m_user->find<KeySheet>()->findChildren<QLabel*>(),
                                   "Next unlabelled", &QLabel::text) == 1);
    }

    void aKillRightAfterAGestureLosesNothing()
    {
        if (qEnvironmentVariableIsSet(doomedProject)) {
            m_user->drag({10, 10}, {30, 30});
            // Nothing may run after the gesture, so this process says so and waits to be killed.
            std::fputs("finished\n", stderr);
            QThread::sleep(std::chrono::minutes(1));
        }
        QProcess doomed;
        doomed.setEnvironment(QProcess::systemEnvironment()
                              << QString("%1=%2").arg(doomedProject, pathToQString(m_project)));
        doomed.setReadChannel(QProcess::StandardError);
        doomed.start(QCoreApplication::applicationFilePath(), {QTest::currentTestFunction()});
        while (doomed.waitForReadyRead() && !doomed.readAll().contains("finished")) {
        }
        doomed.kill();
        QVERIFY(doomed.waitForFinished() && doomed.exitStatus() == QProcess::CrashExit);
        QCOMPARE(boxesOf(Project::open(m_project).dataset().images[0]),
                 std::vector<Box>({{10, 10, 20, 20}}));
        AWAIT(image().labelled); // This window has seen the other's change.
    }
};

QTEST_MAIN(AnnotateTest)
#include "annotate_test.moc"

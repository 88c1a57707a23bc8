#include "engine/commands/project/editing.h"
#include "engine/project/project.h"
#include "tests/ui/driver.h"
#include "ui/annotate/annotate_page.h"
#include "ui/annotate/attribute_dialog.h"
#include "ui/annotate/key_sheet.h"
#include "ui/annotate/object_list.h"

#include <QAbstractItemModelTester>
#include <QLabel>
#include <QMessageBox>
#include <QSlider>
#include <QTableWidget>

#include <format>

using namespace headroom;
using namespace headroom::test;
using namespace headroom::ui;

namespace {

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
        m_user->open(m_project, MainWindow::Page::Annotate);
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

    void aDragInsideALargeBoxDrawsAnother()
    {
        m_user->drag({5, 5}, {95, 75});
        m_user->drag({15, 15}, {30, 30});
        m_user->drag({60, 50}, {80, 60});
        QCOMPARE(boxesOf(image()),
                 std::vector<Box>({{5, 5, 90, 70}, {15, 15, 15, 15}, {60, 50, 20, 10}}));
        m_user->clickAt({80, 20});
        QCOMPARE(m_user->find<AnnotatePage>()->editor().selection(), Selection{1});
    }

    void aClassIsFoundByTyping()
    {
        for (int number = 0; number < 300; ++number)
            m_user->window->document().perform(
                {}, addClass(m_user->dataset(), 3 + number, std::format("part {}", number)));
        m_user->drag({10, 10}, {30, 30});
        m_user->press("T");
        QTest::keyClicks(m_user->window->focusWidget(), "T 217");
        m_user->press("Return");
        QCOMPARE(m_user->dataset().classWithId(image().annotations.at(0).classId).name, "part 217");
        QVERIFY(m_user->canvas()->hasFocus() && m_user->dataset().classes.size() == 302);
    }

    void hiddenAndLockedObjectsAreLeftAlone()
    {
        m_user->drag({10, 10}, {30, 30});
        m_user->press("L");
        m_user->drag({50, 10}, {70, 30});
        pressAll({"H", "Ctrl+A", "Right", "Del"});
        QCOMPARE(boxesOf(image()), std::vector<Box>({{10, 10, 20, 20}, {50, 10, 20, 20}}));
        pressAll({"Shift+H", "Ctrl+A", "Del"});
        QCOMPARE(boxesOf(image()), std::vector<Box>({{10, 10, 20, 20}}));
    }

    void attributesKeepTheirText()
    {
        m_user->drag({10, 10}, {30, 30});
        m_user->press("Ctrl+E");
        auto* table = m_user->find<AttributeDialog>()->findChild<QTableWidget*>();
        for (int line = 0; const auto& [name, value] :
                           {std::pair("lot", "007"), {"worn", "true"}, {"mm", "2.5"}}) {
            table->item(line, 0)->setText(name);
            table->item(line++, 1)->setText(value);
        }
        m_user->find<AttributeDialog>()->accept();
        QVERIFY(image().annotations.at(0).attributes ==
                Attributes({{"lot", "007"}, {"worn", true}, {"mm", 2.5}}));
    }

    void theListAndTheMinimapPan()
    {
        m_user->drag({2, 2}, {8, 8});
        pressAll({"Esc", "+", "+", "+", "+"});
        const Viewport& view = m_user->canvas()->viewport();
        QVERIFY(!view.visible().contains({5, 5}));
        m_user->clickRow("objects", 0);
        QVERIFY(view.visible().contains({5, 5}));
        auto* minimap = m_user->find<QWidget>("minimap");
        QVERIFY(minimap->isVisible());
        QTest::mouseClick(minimap, Qt::LeftButton, {},
                          minimap->rect().bottomRight() - QPoint(9, 9));
        QVERIFY(view.visible().contains({93, 73}));
    }

    void aBannerMovesNothingAndStaysWithItsProject()
    {
        const QPoint before = m_user->canvas()->mapToGlobal(m_user->onCanvas({50, 40}));
        emit m_user->window->document().problem("Something happened.");
        QCoreApplication::processEvents();
        QVERIFY(m_user->bannerWith("Something"));
        QCOMPARE(m_user->canvas()->mapToGlobal(m_user->onCanvas({50, 40})), before);
        const Path other = m_user->scratch / "other";
        Project::openOrCreate(other);
        m_user->window->openProject(other);
        AWAIT(m_user->window->document().folder() == other);
        QVERIFY(!m_user->bannerWith("Something"));
    }

    void suggestionsAreDecidedByClass()
    {
        const std::vector<Suggestion> each{{1, {10, 10, 20, 20}, 0.9, "run-7"},
                                           {2, {50, 10, 20, 20}, 0.1}};
        m_user->window->document().perform(
            {}, setSuggestions(m_user->dataset(), {{1, each}, {2, each}, {3, each}}));
        VERIFY_CONTAINS(m_user->find<QLabel>("suggestionNote")->text().toStdString(), "from run-7");
        m_user->press("Shift+G");
        auto* crops = m_user->find<QAbstractItemView>("crops");
        AWAIT(crops->hasFocus() && m_user->rowsOf("crops") == 3);
        m_user->clickRow("crops", 0);
        QTest::keyClick(crops, Qt::Key_X);
        crops->selectAll();
        QTest::keyClick(crops, Qt::Key_Y);
        const std::vector<Image>& images = m_user->dataset().images;
        QVERIFY(images[0].rejected.size() == 1 && !images[0].labelled &&
                m_user->dataset().boxCount() == 2);
        VERIFY_CONTAINS(m_user->find<QLabel>("suggestionNote")->text().toStdString(),
                        "below the slider");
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
};

QTEST_MAIN(AnnotateTest)
#include "annotate_test.moc"

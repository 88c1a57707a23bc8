#include "engine/commands/datasets.h"
#include "tests/support/qt_test.h"
#include "ui/dataset/image_list_model.h"
#include "ui/dataset/image_view.h"
#include "ui/dataset/import_dialog.h"
#include "ui/shell/main_window.h"
#include "ui/train/run_view.h"
#include "ui/train/settings_form.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/live_chart.h"
#include "ui/widgets/theme.h"

#include <QAbstractItemModelTester>
#include <QLineEdit>
#include <QListView>
#include <QPushButton>

using namespace headroom;
using namespace headroom::test;
using namespace headroom::ui;

namespace {

constexpr int patience = 120'000;

bool hasColour(const QImage& picture, const QColor& colour)
{
    for (int y = 0; y < picture.height(); ++y) {
        for (int x = 0; x < picture.width(); ++x) {
            if (picture.pixelColor(x, y) == colour)
                return true;
        }
    }
    return false;
}

} // namespace

class WindowTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Scratch> m_scratch;
    std::unique_ptr<MainWindow> m_window;

    template <typename Widget>
    Widget* find(QAnyStringView name = {}) const
    {
        return m_window->findChild<Widget*>(name);
    }

    bool isUsable(const char* button) const
    {
        return find<QPushButton>(button)->isVisible() && find<QPushButton>(button)->isEnabled();
    }

    void click(const char* button) const
    {
        QTest::mouseClick(find<QPushButton>(button), Qt::LeftButton);
    }

    void type(const char* field, const QString& text) const
    {
        find<QLineEdit>(field)->selectAll();
        QTest::keyClicks(find<QLineEdit>(field), text);
    }

    const History& history() const { return find<RunView>()->history(); }

    Banner* bannerWith(const QString& text) const
    {
        const QList<Banner*> banners = m_window->findChildren<Banner*>();
        const auto found = std::ranges::find_if(banners, [&](const Banner* banner) {
            return banner->isVisible() && banner->text().contains(text);
        });
        return found == banners.end() ? nullptr : *found;
    }

    void openWindow()
    {
        m_window.reset();
        m_window = std::make_unique<MainWindow>(*m_scratch / "projects");
        m_window->show();
        QVERIFY(QTest::qWaitForWindowExposed(m_window.get()));
    }

    void openTrainPage(const Path& project)
    {
        m_window->openProject(project, MainWindow::Page::Train);
        QTRY_VERIFY_WITH_TIMEOUT(isUsable("start"), patience);
    }

private slots:
    void initTestCase()
    {
        applyTheme();
        qputenv("HF_HUB_OFFLINE", "1");
    }

    void init()
    {
        m_scratch = std::make_unique<Scratch>();
        qputenv("HEADROOM_CACHE", toUtf8(*m_scratch / "cache"));
        openWindow();
    }

    void cleanup() { m_window.reset(); }

    void anImportShowsImagesWithTheirBoxes()
    {
        exportDataset(smallProject(*m_scratch), "coco", *m_scratch / "parts", {});
        const QAbstractItemModelTester tester(find<ImageListModel>());
        click("import");
        find<QLineEdit>("source")->setText(pathToQString(*m_scratch / "parts"));
        QTest::keyClick(find<QLineEdit>("source"), Qt::Key_Return);

        QTRY_VERIFY_WITH_TIMEOUT(find<ImageView>()->hasPicture(), patience);
        QVERIFY(isProject(*m_scratch / "projects/parts"));
        QVERIFY(bannerWith("Images added: 15"));
        QCOMPARE(find<ImageListModel>()->rowCount({}), 15);
        const Image& first =
            find<ImageListModel>()->imageAt(find<QListView>("images")->currentIndex());
        QVERIFY(hasColour(find<ImageView>()->grab().toImage(),
                          colourOfClass(static_cast<int>(first.annotations.at(0).classId) - 1)));

        fs::remove(find<ImageListModel>()->imageAt(find<ImageListModel>()->index(1)).file);
        QTest::keyClick(find<QListView>("images"), Qt::Key_Right);
        QTRY_VERIFY_WITH_TIMEOUT(!find<ImageView>()->hasPicture(), patience);
    }

    void aBadProjectIsExplained()
    {
        m_window->openProject(*m_scratch / "<b>nowhere");
        QTRY_VERIFY_WITH_TIMEOUT(bannerWith("<b>nowhere: there is no Headroom project"), patience);
        QVERIFY(isUsable("sample"));
    }

    void aBadSettingBlocksTheStart()
    {
        openTrainPage(smallProject(*m_scratch));
        QVERIFY(find<SettingsForm>()->settings() == Settings());
        type("batch", "0");
        QVERIFY(!isUsable("start"));
        type("batch", "3");
        QVERIFY(isUsable("start"));
        QCOMPARE(find<SettingsForm>()->settings().value().batch, 3);
    }

    void aRunIsChartedStoppedAndResumedInANewWindow()
    {
        const Path project = smallProject(*m_scratch);
        openTrainPage(project);
        type("size", "96");
        type("epochs", "20");
        find<SettingsForm>()->setValue("threads", "1");
        click("start");

        // The default model cannot be downloaded here, so the window offers the other.
        QTRY_VERIFY_WITH_TIMEOUT(bannerWith("Cannot download"), patience);
        QTest::mouseClick(bannerWith("Cannot download")->findChildren<QPushButton*>().last(),
                          Qt::LeftButton);
        QTRY_COMPARE_GE_WITH_TIMEOUT(find<LiveChart>("lossChart")->valueCount("total"), 2,
                                     patience);
        QVERIFY(!isUsable("start"));
        click("stop");
        QTRY_VERIFY_WITH_TIMEOUT(isUsable("resume"), patience);
        QCOMPARE(history().end.value().status, RunStatus::Stopped);
        const auto stoppedAt = static_cast<int>(history().lastStep());

        openWindow();
        openTrainPage(project);
        QCOMPARE(find<LiveChart>("memoryChart")->valueCount("used"), stoppedAt);
        QCOMPARE(find<SettingsForm>()->settings().value().size, 96);
        click("resume");
        QTRY_VERIFY_WITH_TIMEOUT(isUsable("start"), patience);
        QCOMPARE(history().end.value().status, RunStatus::Finished);
        QCOMPARE(find<LiveChart>("lossChart")->valueCount("total"), 30);
        QVERIFY(!isUsable("resume"));
    }

    void theSampleStartsTrainingAndClosingSavesIt()
    {
        click("sample");
        QTRY_VERIFY_WITH_TIMEOUT(history().lastStep() > 0, patience);
        m_window.reset();
        const History logged =
            History::read(*m_scratch / "projects/Sample/runs/run-1/events.jsonl");
        QCOMPARE(logged.end.value().status, RunStatus::Stopped);
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"

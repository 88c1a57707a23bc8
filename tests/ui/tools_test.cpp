#include "engine/geometry/polygon.h"
#include "engine/imaging/image_file.h"
#include "engine/project/project.h"
#include "tests/ui/driver.h"
#include "ui/annotate/annotate_page.h"
#include "ui/annotate/shape_handles.h"
#include "ui/dataset/skeleton_dialog.h"

#include <QCheckBox>
#include <QProcess>

#include <format>

using namespace headroom;
using namespace headroom::test;
using namespace headroom::ui;

namespace {

constexpr const char* doomedProject = "HEADROOM_TEST_DOOMED_PROJECT";

bool isAbout(double value, double expected)
{
    return std::abs(value / expected - 1) < 0.05;
}

} // namespace

class ToolsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Driver> m_user;
    Path m_project;

    const Image& image() const { return *m_user->find<AnnotatePage>()->editor().image(); }
    const Shape& shape(std::size_t index = 0) const { return image().annotations.at(index).shape; }

    void clickAll(const Polygon& points) const
    {
        for (const Point point : points)
            m_user->clickAt(point);
    }

    void drawWith(const QString& key) const
    {
        m_user->press(qPrintable(key));
        if (key == "G")
            clickAll({{10, 10}, {60, 10}, {60, 50}, {10, 10}});
        else
            m_user->drag({10, 10}, {40, 40});
        if (key == "O" || key == "K")
            m_user->clickAt({20, 30});
    }

private slots:
    /// Five frames of 100 by 80, and two classes, of which the first has three keypoints.
    void init()
    {
        m_user = std::make_unique<Driver>();
        Dataset dataset{
            {{.id = 1, .name = "cat", .skeleton = {{"nose", "neck", "tail"}}}, {2, "dog"}}};
        for (int index = 0; index < 5; ++index)
            dataset.images.push_back(
                {.file = m_user->scratch.writeImage(std::format("frame_{}.png", index)),
                 .size = {100, 80}});
        m_project = m_user->scratch / "project";
        Project::openOrCreate(m_project).add(dataset);
        m_user->open(qEnvironmentVariableIsSet(doomedProject)
                         ? toPath(qEnvironmentVariable(doomedProject))
                         : m_project,
                     MainWindow::Page::Annotate);
    }

    /// All that a test drew is stored, and can be undone.
    void cleanup()
    {
        Document& document = m_user->window->document();
        AWAIT(document.isStored());
        QCOMPARE(Project::open(document.folder()).dataset(), document.dataset());
        if (document.undoStack().count() > 0) {
            document.undoStack().setIndex(0);
            QCOMPARE(document.dataset().boxCount(), 0U);
        }
        m_user.reset();
    }

    void aPolygonIsDrawnAndReshaped()
    {
        m_user->press("G");
        clickAll({{10, 10}, {70, 10}, {90, 70}});
        m_user->press("Backspace");
        clickAll({{70, 60}, {10, 60}});
        m_user->press("Return");
        QVERIFY(isAbout(shape().area(), 3000));

        m_user->drag({40, 10}, {40, 2});
        m_user->drag({70, 60}, {90, 60});
        QVERIFY(shape().mask().polygons().at(0).size() == 5 && isAbout(shape().area(), 3740));
        m_user->clickAt({40, 2}, Qt::ShiftModifier);
        QVERIFY(shape().mask().polygons().at(0).size() == 4 && isAbout(shape().box.height, 50));
    }

    void aPolygonGetsAHole()
    {
        m_user->press("G");
        clickAll({{10, 10}, {70, 10}, {70, 60}, {10, 60}, {10, 10}});
        m_user->clickAt({30, 30}, Qt::ShiftModifier);
        clickAll({{50, 30}, {50, 50}, {30, 50}, {30, 30}});
        QVERIFY(image().annotations.size() == 1 && isAbout(shape().area(), 2600) &&
                !shape().contains({40, 40}));
        // This vertex is where the hole is joined to the outline.
        m_user->drag({30, 30}, {20, 20});
        QVERIFY(ringsOf(shape().mask().polygons().at(0)).size() == 2 &&
                !shape().contains({28, 28}));
    }

    void theBrushPaintsAndErasesMasks()
    {
        m_user->press("M");
        m_user->drag({10, 20}, {50, 20});
        m_user->drag({30, 20}, {30, 50});
        m_user->drag({80, 60}, {90, 60});
        QVERIFY(image().annotations.size() == 2 && shape().contains({30, 45}) &&
                shape().contains({45, 20}));
        m_user->press("Shift+M");
        m_user->drag({40, 5}, {40, 35});
        QVERIFY(!shape().contains({40, 20}) && shape().contains({45, 20}));
        m_user->press("]");
        m_user->press("]");
        m_user->drag({75, 60}, {95, 60});
        QCOMPARE(image().annotations.size(), 1U);
    }

    void theBrushPaintsALabelMap()
    {
        m_user->press("M");
        m_user->find<QCheckBox>("labelMap")->setChecked(true);
        m_user->drag({10, 20}, {50, 20});
        m_user->drag({10, 60}, {50, 60});
        m_user->press("2");
        m_user->drag({30, 5}, {30, 40});
        QVERIFY(image().annotations.size() == 2 && image().hasLabelMap());
        QVERIFY(!shape(0).contains({30, 20}) && shape(1).contains({30, 20}) &&
                shape(0).contains({30, 60}));
    }

    void aRotatedBoxIsDrawnResizedAndTurned()
    {
        m_user->press("O");
        m_user->drag({20, 20}, {50, 60});
        m_user->clickAt({43, 34});
        const RotatedBox drawn = shape().rectangle();
        QVERIFY(isAbout(drawn.width, 50) && isAbout(drawn.height, 10) &&
                isAbout(drawn.degrees, 53.1));
        m_user->drag({43, 34}, {51, 28});
        QVERIFY(isAbout(shape().rectangle().height, 20) && isAbout(shape().rectangle().width, 50));
        const Point centre = shape().rectangle().centre;
        m_user->drag(placesOfHandles(shape(), 6 / m_user->canvas()->viewport().zoom()).back(),
                     {centre.x + 30, centre.y});
        QCOMPARE_LT(std::abs(shape().rectangle().degrees), 1);
    }

    void keypointsArePlacedInOrder()
    {
        m_user->press("K");
        m_user->clickAt({20, 20});
        m_user->press("Q");
        m_user->clickAt({60, 50}, Qt::ShiftModifier);
        const auto visibilities = [this] {
            std::vector<int> all;
            std::ranges::transform(shape().keypoints(), std::back_inserter(all),
                                   &Keypoint::visibility);
            return all;
        };
        QCOMPARE(visibilities(), std::vector({2, 0, 1}));
        QVERIFY(shape().box.encloses({20, 20, 40, 30}));
        m_user->drag({20, 20}, {10, 30});
        m_user->clickAt({10, 30}, Qt::ShiftModifier);
        QVERIFY(visibilities() == std::vector({1, 0, 1}) &&
                isAbout(shape().keypoints()[0].position.y, 30));
        m_user->clickAt({90, 10});
        QCOMPARE(image().annotations.size(), 2U);
    }

    void editingASkeletonTakesItsKeypointsAlong()
    {
        m_user->press("K");
        clickAll({{20, 20}, {40, 30}, {60, 50}});
        auto* dialog = new SkeletonDialog(m_user->window->document(),
                                          m_user->dataset().classWithId(1), m_user->window.get());
        dialog->open();
        m_user->click("removeKeypoint");
        m_user->clickRow("keypoints", 1);
        m_user->type("newKeypoint", "paw");
        dialog->accept();
        const Skeleton& skeleton = m_user->dataset().classWithId(1).skeleton;
        QVERIFY(skeleton.names == std::vector<std::string>({"neck", "tail", "paw"}) &&
                skeleton.edges == std::vector{std::pair(1, 2)});
        QVERIFY(isAbout(shape().keypoints().at(1).position.x, 60) &&
                shape().keypoints().at(2).visibility == 0);
    }

    void tracksCarryOverAndAreInterpolated()
    {
        m_user->drag({10, 10}, {30, 30});
        for (const char* key :
             {"D", "D", "D", "D", "P", "Ctrl+A", "Shift+Right", "Shift+Right", "I", "A"}) {
            m_user->press(key);
            AWAIT(m_user->canvas()->hasPicture());
        }
        QCOMPARE(image().id, 4);
        QCOMPARE(image().annotations.size(), 1U);
        QCOMPARE(image().annotations.at(0).trackId, 1);
        QCOMPARE(std::round(shape().box.x), 25);
        QCOMPARE(m_user->dataset().boxCount(), 5U);
    }

    void withNoNetworkOnlyClickToSegmentIsMissing()
    {
        const QByteArray cache = qgetenv("HEADROOM_CACHE");
        qputenv("HEADROOM_CACHE", pathToQString(m_user->scratch / "cache").toLocal8Bit());
        qputenv("HF_HUB_OFFLINE", "1");
        const auto restore = qScopeGuard([&cache] {
            qputenv("HEADROOM_CACHE", cache);
            qunsetenv("HF_HUB_OFFLINE");
        });
        m_user->press("C");
        AWAIT(m_user->bannerWith("sam2.1-hiera-tiny") && m_user->bannerWith("save it as"));
        drawWith("G");
        QCOMPARE(image().annotations.size(), 1U);
    }

    void clicksSegmentAnObject()
    {
        if (const std::optional<Error> error =
                errorOf([] { Hub::fromEnvironment().fetch(promptableWeights().file, {}); }))
            QSKIP(error->what());
        cv::Mat rgb(80, 100, CV_8UC3, cv::Scalar(230, 230, 230));
        rgb(cv::Rect(10, 20, 30, 40)).setTo(cv::Scalar(200, 20, 20));
        rgb(cv::Rect(60, 30, 20, 20)).setTo(cv::Scalar(20, 20, 200));
        writeImage(image().file, rgb);
        m_user->press("G");
        m_user->press("C");
        m_user->clickAt({25, 40});
        AWAIT(image().annotations.size() == 1);
        QVERIFY(shape().kind() == ShapeKind::Polygon && isAbout(shape().area(), 1200));
        m_user->clickAt({70, 40}, Qt::ShiftModifier);
        AWAIT(shape().contains({70, 40}));
        QCOMPARE(image().annotations.size(), 1U);

        // The answer still reaches its image, though that has been left.
        m_user->drag({57, 27}, {83, 53});
        m_user->press("D");
        const std::vector<Annotation>& objects = m_user->dataset().images[0].annotations;
        AWAIT(objects.size() == 2);
        QVERIFY(isAbout(objects[1].shape.area(), 400) && image().annotations.empty());
    }

    void aKillRightAfterAGestureLosesNothing_data()
    {
        QTest::addColumn<QString>("key");
        for (const char* key : {"V", "G", "M", "O", "K"})
            QTest::newRow(key) << key;
    }

    void aKillRightAfterAGestureLosesNothing()
    {
        QFETCH(const QString, key);
        drawWith(key);
        if (qEnvironmentVariableIsSet(doomedProject)) {
            // Nothing may run after the gesture, so this process says so and waits to be killed.
            std::fputs("finished\n", stderr);
            QThread::sleep(std::chrono::minutes(1));
        }
        const std::vector<Annotation> expected = image().annotations;
        QCOMPARE(expected.size(), 1U);
        const Path other = m_user->scratch / "other";
        Project::openOrCreate(other).add(
            {m_user->dataset().classes, {{.file = image().file, .size = image().size}}});
        QProcess doomed;
        doomed.setEnvironment(QProcess::systemEnvironment()
                              << QString("%1=%2").arg(doomedProject, pathToQString(other)));
        doomed.setReadChannel(QProcess::StandardError);
        doomed.start(QCoreApplication::applicationFilePath(),
                     {QString("%1:%2").arg(QTest::currentTestFunction(), QTest::currentDataTag())});
        while (doomed.waitForReadyRead() && !doomed.readAll().contains("finished")) {
        }
        doomed.kill();
        QVERIFY(doomed.waitForFinished() && doomed.exitStatus() == QProcess::CrashExit);
        QVERIFY(Project::open(other).dataset().images[0].annotations == expected);
    }
};

QTEST_MAIN(ToolsTest)
#include "tools_test.moc"

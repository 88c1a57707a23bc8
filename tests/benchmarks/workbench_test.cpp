#include "engine/core/random.h"
#include "engine/core/stopwatch.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/mask_shapes.h"
#include "engine/imaging/resize.h"
#include "engine/imaging/sample_images.h"
#include "engine/project/project.h"
#include "engine/system/memory.h"
#include "tests/benchmarks/yardstick.h"
#include "tests/ui/driver.h"
#include "ui/train/run_view.h"
#include "ui/widgets/chart.h"

#include <QProcess>
#include <QTimer>

#include <format>

using namespace headroom;
using namespace headroom::test;
using namespace headroom::ui;

namespace {

/// Without Qt Test's own waiting, which sleeps for milliseconds at a time.
double secondsUntil(const std::function<bool()>& condition, const Stopwatch& since)
{
    while (!condition() && since.seconds() < 60)
        QCoreApplication::processEvents(QEventLoop::AllEvents, 1);
    QCoreApplication::processEvents();
    return since.seconds();
}

double framesPerSecond(const std::function<void(int)>& frame)
{
    constexpr int frames = 100;
    const Stopwatch stopwatch;
    for (int number = 0; number < frames; ++number) {
        frame(number);
        QCoreApplication::processEvents();
    }
    return frames / stopwatch.seconds();
}

/// By SQL, so that this process has not held it before it is measured.
Path hugeProject(const Scratch& scratch)
{
    Project::openOrCreate(scratch / "huge").add({{{1, "a"}, {2, "b"}}});
    Database store(scratch / "huge/project.sqlite");
    store.run("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000) "
              "INSERT INTO images (file, width, height, split, labelled) SELECT 'images/line "
              "3/photo-' || i || '.jpg', 2000, 2000, 'train', 1 FROM n");
    store.run(
        "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999999) "
        "INSERT INTO annotations (id, image_id, class_id, x, y, width, height, crowd, difficult) "
        "SELECT 1 + i % 10, 1 + i / 10, 1 + i % 2, i % 1900 + 0.5, i % 1700 + 0.5, 40.25, 30.25, "
        "0, 0 FROM n");
    // An import stores these. Without them, opening would first inspect every file.
    store.prepare("UPDATE images SET fingerprint = ?")
        .run({Fingerprint{std::string(32, 'a'), 1}.encoded()});
    return scratch / "huge";
}

/// Photos of four megapixels, each with 2,000 boxes.
Path crowdedProject(const Scratch& scratch)
{
    Random random{1};
    Dataset dataset{{{1, "a"}, {2, "b"}}};
    for (int index = 0; index < 10; ++index) {
        Image& image =
            dataset.images.emplace_back(Image{.file = scratch / std::format("{}.jpg", index),
                                              .size = {2400, 1700},
                                              .labelled = true});
        writeImage(image.file, resized(drawSampleScene(index).rgb, image.size));
        for (int box = 0; box < 2000; ++box)
            image.annotations.push_back(
                {1 + box % 2, {random.uniform(0, 2300), random.uniform(0, 1600), 60, 50}});
    }
    Project::openOrCreate(scratch / "crowded").add(dataset);
    return scratch / "crowded";
}

/// One photo of twenty megapixels, with that many round masks.
Path maskedProject(const Scratch& scratch, int masks, double diameter)
{
    Random random{1};
    Image image{.file = scratch / "large.jpg", .size = {5472, 3648}, .labelled = true};
    writeImage(image.file, resized(drawSampleScene(0).rgb, image.size));
    for (int index = 0; index < masks; ++index)
        image.annotations.push_back(
            {1,
             Shape::of(Mask(pixelsOfStroke({{random.uniform(100, 5400), random.uniform(100, 3600)}},
                                           diameter, image.size)))});
    Project::openOrCreate(scratch / "masked").add({{{1, "a"}}, {image}});
    return scratch / "masked";
}

} // namespace

/// How quickly the workbench answers, at 1920 by 1080, drawn without a display.
class WorkbenchTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Driver> m_user;

private slots:
    void init()
    {
        m_user = std::make_unique<Driver>();
        m_user->window->resize(1920, 1080);
    }

    void cleanup() { m_user.reset(); }

    /// What `theWindowIsUpAtOnce` has a new process do.
    void aWindowShows() { QVERIFY(QTest::qWaitForWindowExposed(m_user->window.get())); }

    void theWindowIsUpAtOnce()
    {
        const Stopwatch stopwatch;
        QCOMPARE(
            QProcess::execute(QCoreApplication::applicationFilePath(), {"aWindowShows", "-silent"}),
            0);
        qInfo("a process shows the window and ends in %.2f s", stopwatch.seconds());
        QCOMPARE_LT(inSorts(stopwatch.seconds()), 12);
    }

    void aHugeProjectOpens()
    {
        const Path project = hugeProject(m_user->scratch);
        const Stopwatch stopwatch;
        m_user->window->openProject(project);
        const double seconds =
            secondsUntil([&] { return m_user->window->document().isOpen(); }, stopwatch);
        qInfo("opened in %.2f s, with a peak of %.0f MB", seconds,
              static_cast<double>(peakResidentBytes()) / 1e6);
        QCOMPARE(m_user->dataset().boxCount(), 1'000'000U);
        QVERIFY(inSorts(seconds) < 25 && peakResidentBytes() < 400'000'000);
    }

    void theNextImageShowsAtOnce()
    {
        m_user->open(crowdedProject(m_user->scratch), MainWindow::Page::Annotate);
        double worst = 0;
        for (int image = 1; image < 10; ++image) {
            QTest::qWait(300); // A glance.
            const Stopwatch stopwatch;
            m_user->press("D");
            worst = std::max(
                worst, secondsUntil([&] { return m_user->canvas()->hasPicture(); }, stopwatch));
        }
        qInfo("the next image within %.0f ms", 1000 * worst);
        QCOMPARE_LT(inSorts(worst), 0.6);
    }

    void draggingAmongManyBoxesIsSmooth()
    {
        m_user->open(crowdedProject(m_user->scratch), MainWindow::Page::Annotate);
        const std::vector<Annotation> before = m_user->dataset().images[0].annotations;
        const QPoint start =
            m_user->onCanvas({before[0].shape.box.x + 30, before[0].shape.box.y + 25});
        QTest::mousePress(m_user->canvas(), Qt::LeftButton, {}, start);
        const double rate = framesPerSecond(
            [&](int frame) { QTest::mouseMove(m_user->canvas(), start + QPoint(frame, frame)); });
        QTest::mouseRelease(m_user->canvas(), Qt::LeftButton, {}, start + QPoint(99, 99));
        qInfo("dragging at %.0f frames a second", rate);
        QVERIFY(inSorts(1 / rate) < 0.4 && m_user->dataset().images[0].annotations != before);
    }

    void brushingALargeImageIsSmooth()
    {
        m_user->open(maskedProject(m_user->scratch, 1, 3000), MainWindow::Page::Annotate);
        m_user->press(".");
        m_user->press("M");
        const Shape before = m_user->dataset().images[0].annotations.at(0).shape;
        const QPoint start = m_user->onCanvas(before.mask().middle());
        const auto placeAt = [&start](int frame) {
            return start +
                   QPoint((start.x() > 700 ? -7 : 7) * frame, qRound(100 * std::sin(frame / 9.0)));
        };
        QTest::mousePress(m_user->canvas(), Qt::LeftButton, {}, start);
        // The stroke's end, which stores it and draws the mask anew, counts too.
        const double rate = framesPerSecond([&](int frame) {
            QTest::mouseMove(m_user->canvas(), placeAt(frame));
            if (frame == 99)
                QTest::mouseRelease(m_user->canvas(), Qt::LeftButton, {}, placeAt(frame));
        });
        qInfo("brushing at %.0f frames a second", rate);
        QVERIFY(inSorts(1 / rate) < 0.5 &&
                m_user->dataset().images[0].annotations.at(0).shape.area() > before.area());
    }

    void panningAmongManyMasksIsSmooth()
    {
        m_user->open(maskedProject(m_user->scratch, 2000, 70), MainWindow::Page::Annotate);
        for (const char* view : {"the whole image", "a zoomed view"}) {
            const double rate = framesPerSecond([this](int frame) {
                m_user->canvas()->changeView(
                    [frame](Viewport& viewport) { viewport.pan({frame < 50 ? 2.0 : -2.0, 0}); });
            });
            qInfo("panning %s at %.0f frames a second", view, rate);
            QCOMPARE_LT(inSorts(1 / rate), 0.5);
            for (int step = 0; step < 3; ++step)
                m_user->press("+");
        }
    }

    void aMillionStepsChartSmoothly()
    {
        Chart chart("Loss", "step", "loss");
        chart.resize(1000, 500);
        chart.show();
        chart.reset(1e6);
        Random random{1};
        const auto addStep = [&](int step) {
            for (const char* series : {"total", "class", "box"})
                chart.append(series, step, random.uniform(), Series::Style::Noisy);
        };
        for (int step = 0; step < 1'000'000; ++step)
            addStep(step);
        const double rate = framesPerSecond([&](int frame) {
            addStep(1'000'000 + frame);
            chart.redraw();
        });
        qInfo("charting at %.0f frames a second", rate);
        QCOMPARE_LT(inSorts(1 / rate), 0.4);
    }

    void trainingNeverStallsTheWindow()
    {
        m_user->click("sample");
        const History& history = m_user->find<RunView>()->history();
        AWAIT(history.lastStep() > 0);
        double worst = 0;
        Stopwatch sinceTick;
        QTimer ticker;
        ticker.callOnTimeout([&] {
            worst = std::max(worst, sinceTick.seconds());
            sinceTick.restart();
        });
        ticker.start(2);
        // Through validations and saves, half on the charts and half annotating.
        AWAIT(history.lastStep() > 70);
        m_user->press("Ctrl+2");
        while (history.lastStep() < 140) {
            QTest::qWait(150);
            m_user->press(history.lastStep() % 2 == 0 ? "B" : "D");
        }
        qInfo("the longest stall was %.0f ms", 1000 * worst);
        QCOMPARE_LT(inSorts(worst), 1.2);
    }
};

QTEST_MAIN(WorkbenchTest)
#include "workbench_test.moc"

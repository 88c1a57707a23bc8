#include "engine/commands/prediction/predict.h"
#include "engine/commands/training/training.h"
#include "engine/core/stopwatch.h"
#include "engine/imaging/image_file.h"
#include "engine/project/project.h"
#include "engine/system/process.h"
#include "tests/support/cli.h"
#include "tests/support/moving_objects.h"
#include "tests/support/qt_test.h"

#include <fstream>
#include <ranges>

using namespace headroom;
using namespace headroom::test;

namespace {

/// The peak resident sizes of a process and of all below it, by their ids.
void notePeaks(qint64 pid, std::map<qint64, Bytes>& peaks)
{
    std::ifstream status(std::format("/proc/{}/status", pid));
    for (std::string word; status >> word;) {
        if (word == "VmHWM:")
            status >> peaks[pid];
    }
    std::error_code gone;
    for (const fs::directory_entry& thread :
         fs::directory_iterator(std::format("/proc/{}/task", pid), gone)) {
        std::ifstream children(thread.path() / "children");
        for (qint64 child = 0; children >> child;)
            notePeaks(child, peaks);
    }
}

} // namespace

/// A model that has learnt the moving scene's objects, on videos of it.
class VideoTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_run = m_scratch / "run";

    /// With the sum of its three processes' peaks, in KiB.
    std::pair<Json, Bytes> predictOn(int frames, double* seconds = nullptr) const
    {
        const Path video = writeMovingScene(m_scratch / std::format("{}.mp4", frames), frames);
        const Stopwatch watch;
        Cli program({"predict", m_run, video, "--track", "--csv", Path(video) += ".csv"});
        std::map<qint64, Bytes> peaks;
        while (program.isRunningAfter(std::chrono::milliseconds(100)))
            notePeaks(program.pid(), peaks);
        if (seconds)
            *seconds = watch.seconds();
        Bytes sum = 0;
        for (const auto& [pid, peak] : peaks | std::views::reverse | std::views::take(2))
            sum += peak;
        return {program.finish().json, sum + peaks.begin()->second};
    }

private slots:
    void initTestCase()
    {
        Dataset dataset{{{1, "disc"}, {2, "square"}}};
        for (int frame = 1; frame < movingSceneFrames; frame += 3) {
            Image& image = dataset.images.emplace_back(
                Image{.file = m_scratch / std::format("{}.png", frame),
                      .size = movingSceneSize,
                      .split = frame % 30 == 10 ? Split::Val : Split::Train,
                      .labelled = true});
            writeImage(image.file, drawMovingScene(frame));
            for (const Detection& object : movingObjectsIn(frame))
                image.annotations.push_back({object.label + 1, object.shape});
        }
        Project::openOrCreate(m_scratch / "project").add(dataset);
        trainRun(m_scratch / "project", m_run,
                 {.model = "fcos-nano", .size = 192, .steps = 200, .batch = 8}, {},
                 [](const Event&) {});
    }

    void theCountOfTracksIsExact()
    {
        std::map<std::string, std::set<int>> tracks;
        for (const Json& object : predictOn(movingSceneFrames).first)
            tracks[object.at("category")].insert(object.at("track_id").get<int>());
        QCOMPARE(std::ssize(tracks["disc"]), movingObjectCounts[0]);
        QCOMPARE(std::ssize(tracks["square"]), movingObjectCounts[1]);
    }

    void aLongVideoTakesNoMoreMemoryAndKeepsTheModelBusy()
    {
        double seconds = 0;
        const Bytes brief = predictOn(1000).second;
        const Bytes lengthy = predictOn(10'000, &seconds).second;

        // The model's own speed: from a frame's pixels to its boxes, with nothing else running.
        PredictionSession session;
        PredictJob job{session.findModel(m_run, {}), {}, ScoreCutoff::at(Tracker::leastScore)};
        job.timed = true;
        job.video = {m_scratch / "1000.mp4", 0, programFolder()};
        double own = 0;
        session.predict(job, {}, [&own](std::size_t /*frame*/, const DetectionsEvent& result) {
            own += result.seconds;
        });
        qInfo("peaks of %.1f and %.1f MiB; %.0f frames a second against the model's own %.0f",
              static_cast<double>(brief) / 1024, static_cast<double>(lengthy) / 1024,
              10'000 / seconds, 1000 / own);
        QCOMPARE_LT(static_cast<double>(lengthy) / static_cast<double>(brief), 1.01);
        QCOMPARE_GE(10 * own / seconds, 0.9);
    }
};

QTEST_GUILESS_MAIN(VideoTest)
#include "video_test.moc"

#include "engine/core/stopwatch.h"
#include "tests/support/qt_test.h"
#include "tests/support/watched_run.h"

#include <format>
#include <iostream>

using namespace headroom;
using namespace headroom::test;

/// Tiles against resizing, on satellite images, in the same memory and about the same time.
class TilingTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    /// The training's result, with its scores and its `seconds`.
    Json trainAndScore(const char* name, const Words& settings) const
    {
        const Stopwatch stopwatch;
        const WatchedRun run =
            trainWatched(m_scratch / "project", m_scratch / name,
                         settings + Words{"--memory", "1GiB", "--device", "cpu"});
        Json result = run.json;
        result["seconds"] = stopwatch.seconds();
        result["peak"] = run.peak;
        result.update(runCli({"evaluate", m_scratch / name}).json);
        std::cout << std::format("{}: {}\n", name, toText(result)) << std::flush;
        return result;
    }

private slots:
    void tilesBeatResizingOnAircraft()
    {
        SKIP_WITHOUT_DATA();
        QCOMPARE(
            runCli({"import", realData() / "aircraft", "--project", m_scratch / "project"}).status,
            0);
        const Json tiled = trainAndScore("tiled", {"--tile", "320", "--epochs", "1"});
        if (!tiled.contains("status"))
            QSKIP("The pretrained weights cannot be downloaded.");

        // A step at 640 has four times the pixels. The resized run validates on top of this time.
        const double steps =
            tiled["seconds"].get<double>() * tiled["images_per_second"].get<double>() / 4 / 8;
        const Json resized =
            trainAndScore("resized", {"--size", "640", "--steps",
                                      std::to_string(std::lround(steps)), "--validate-every", "4"});
        QVERIFY(tiled["peak"] <= gibibyte && resized["peak"] <= gibibyte &&
                tiled["seconds"] < 30 * 60);
        QCOMPARE_GE(tiled.at("ap50").get<double>(), 0.8);
        QCOMPARE_GT(tiled.at("ap").get<double>(), resized.at("ap").get<double>());
    }
};

QTEST_GUILESS_MAIN(TilingTest)
#include "tiling_test.moc"

#include "engine/core/random.h"
#include "engine/core/stopwatch.h"
#include "engine/imaging/image_file.h"
#include "engine/system/control_group.h"
#include "engine/system/files.h"
#include "tests/support/cli.h"
#include "tests/support/qt_test.h"

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <fstream>

using namespace headroom;
using namespace headroom::test;

namespace {

struct Cost {
    double seconds = 0;
    Bytes peak = 0;
    Json report;
};

Cost costOfImporting(const Path& source, const Path& project)
{
    const Stopwatch stopwatch;
    Cli program({"import", source, "--project", project});
    Cost cost;
    while (program.isRunningAfter(std::chrono::milliseconds(10)))
        cost.peak = std::max(
            cost.peak,
            1024 * kernelTableEntry(std::format("/proc/{}/status", program.pid()), "VmHWM:"));
    cost.seconds = stopwatch.seconds();
    cost.report = program.finish().json;
    qInfo("%s", std::format("{} images and {} boxes: {:.1f} s, {}", toText(cost.report["images"]),
                            toText(cost.report["boxes"]), cost.seconds, formatBytes(cost.peak))
                    .c_str());
    return cost;
}

/// JPEGs of 160 by 120, all different, with ten boxes each and no split.
Cost costOfCoco(int images, int polygonPoints)
{
    const Scratch scratch;
    std::ofstream json(scratch.write("set/labels.json", ""));
    json << R"({"categories":[{"id":0,"name":"a"},{"id":1,"name":"b"}],"images":[)";
    cv::Mat patches(6, 8, CV_8UC3);
    cv::Mat picture;
    std::vector<uchar> jpeg;
    for (int id = 0; id < images; ++id) {
        cv::randu(patches, 0, 255);
        cv::resize(patches, picture, {160, 120});
        cv::imencode(".jpg", picture, jpeg, {cv::IMWRITE_JPEG_QUALITY, 75});
        std::ofstream(scratch / std::format("set/{}.jpg", id))
            << std::string(jpeg.begin(), jpeg.end());
        json << std::format(R"({}{{"id":{},"file_name":"{}.jpg","width":160,"height":120}})",
                            id > 0 ? "," : "", id, id);
    }
    json << R"(],"annotations":[)";
    Random random{0};
    for (int id = 0; id < 10 * images; ++id) {
        std::string ring;
        for (int index = 0; index < 2 * polygonPoints; ++index)
            ring += std::format("{}{:.2f}", index > 0 ? "," : "", random.uniform(100, 120));
        json << std::format(
            R"({}{{"id":{},"image_id":{},"category_id":{},"bbox":[{:.2f},{:.2f},30.25,20.5],"area":620.1,"iscrowd":0,"segmentation":[[{}]]}})",
            id > 0 ? "," : "", id, id / 10, id % 2, random.uniform(0, 100), random.uniform(0, 90),
            ring);
    }
    json << "]}" << std::flush;
    qInfo("A file of %s", formatBytes(json.tellp()).c_str());
    return costOfImporting(scratch / "set", scratch / "project");
}

} // namespace

class ImportSpeedTest : public QObject {
    Q_OBJECT

private slots:
    void aMillionBoxesCostTenTimesATenth()
    {
        const Cost tenth = costOfCoco(10'000, 0);
        const Cost whole = costOfCoco(100'000, 0);
        QCOMPARE(whole.report["boxes"], 1'000'000);

        QCOMPARE_LT(whole.peak, gibibyte);
        QCOMPARE_LT(whole.seconds / tenth.seconds, 12);
        QCOMPARE_LT(whole.peak, 12 * tenth.peak);
    }

    void aFileAsLargeAsCocosTrainingSetImports()
    {
        QCOMPARE(costOfCoco(100'000, 25).report["boxes"], 1'000'000);
    }

    void twoHundredMegapixelsImport()
    {
        const Scratch scratch;
        for (const char* name : {"set/a.jpg", "set/b.png"})
            scratch.writeImage(name, {16'384, 12'288});
        QCOMPARE(costOfImporting(scratch / "set", scratch / "project").report["images"], 2);
        QCOMPARE(sizeOf(readImage(scratch / "set/a.jpg")), Size(16'384, 12'288));
    }
};

QTEST_GUILESS_MAIN(ImportSpeedTest)
#include "import_speed_test.moc"

#include "engine/commands/project/contents.h"
#include "engine/imaging/image_file.h"
#include "engine/system/files.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

#include <opencv2/videoio.hpp>

using namespace headroom;
using namespace headroom::test;

namespace {

std::string jpeg()
{
    const Scratch scratch;
    return readFile(scratch.writeImage("a.jpg"));
}

std::string listingOf(const Path& project)
{
    return listing(openProject(project).dataset);
}

/// Frame N is a grey of 4 N.
Path writeVideo(const Scratch& scratch)
{
    cv::VideoWriter writer(toUtf8(scratch / "clip.avi"), cv::CAP_OPENCV_MJPEG,
                           cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), 10, {96, 80});
    for (int frame = 0; frame < 60; ++frame)
        writer.write(cv::Mat(80, 96, CV_8UC3, cv::Scalar::all(4 * frame)));
    return scratch / "clip.avi";
}

} // namespace

class ContainersTest : public QObject {
    Q_OBJECT

private slots:
    void aZipLeavesItsImagesInTheProjectOnce()
    {
        const Scratch scratch;
        const Path zip = scratch / "val.zip";
        writeZip(zip, {{"größe\\a.jpg", jpeg()},
                       {"a.xml", vocFile()},
                       {"torn.xml", "<annotation>"},
                       {"__MACOSX/._a.xml", "x"}});
        const ImportReport report = importDataset({zip}, scratch / "p", {});
        QCOMPARE(report.problems.size(), 1U);
        QCOMPARE(report.problems[0].file, zip / "torn.xml");
        QCOMPARE(importDataset({zip}, scratch / "p", {}).images, 0U);
        QCOMPARE(filesBelow(scratch / "p/imported").size(), 1U);

        writeZip(zip, {{"b.jpg", jpeg()}, {"b.xml", vocFile()}});
        importDataset({zip}, scratch / "p", {});
        fs::remove(zip);
        fs::rename(scratch / "p", scratch / "moved");
        QCOMPARE(listingOf(scratch / "moved"),
                 "a val: cat 10 20 20 40,\nb val: cat 10 20 20 40,\n");
        QCOMPARE(sizeOf(readImage(openProject(scratch / "moved").dataset.images[0].file)),
                 Size(100, 80));
    }

    void aZipMayHoldPathsOverWindowsOldLimit()
    {
        const Scratch scratch;
        const std::string folder = std::string(150, 'f') + "/größe 試験/" + std::string(150, 'g');
        writeZip(scratch / "set.zip",
                 {{folder + "/a.jpg", jpeg()}, {folder + "/a.xml", vocFile()}});
        const ImportReport report = importDataset({scratch / "set.zip"}, scratch / "p", {});
        QCOMPARE(listing(report.problems), "");
        QCOMPARE(report.boxes, 1U);
        QCOMPARE(sizeOf(readImage(openProject(scratch / "p").dataset.images.at(0).file)),
                 Size(100, 80));
    }

    void aZipWritesNothingOutsideTheProject()
    {
        const Scratch scratch;
        writeZip(scratch / "set.zip", {{"a.jpg", jpeg()},
                                       {"../../../up.jpg", jpeg()},
                                       {"x\\..\\..\\..\\..\\back.jpg", jpeg()},
                                       {"C:/drive.jpg", jpeg()},
                                       {toUtf8(scratch / "root.txt"), ""}});
        const ImportReport report = importDataset({scratch / "set.zip"}, scratch / "p", {});
        QCOMPARE(report.images, 1U);
        VERIFY_CONTAINS(listing(report.problems), "'../../../up.jpg' (its path points outside");
        fs::remove_all(scratch / "p/label-copies");
        QCOMPARE(filesBelow(scratch.path()),
                 std::vector({scratch / "p/images.cache", scratch / "p/project.sqlite",
                              scratch / "set.zip"}));
    }

    void aBadZipLeavesNoProject()
    {
        const Scratch scratch;
        const Path zip = scratch / "set.zip";
        writeZip(zip, {{"a.xml", vocFile()}});
        VERIFY_REFUSED("set.zip/a.xml: cannot find the image",
                       importDataset({zip}, scratch / "p", {}));

        // The size that the central directory claims.
        std::string bytes = readFile(zip);
        bytes[bytes.find("PK\1\2") + 27] = 0x7F;
        VERIFY_REFUSED("would expand to more than the limit",
                       importDataset({scratch.write("set.zip", bytes)}, scratch / "p", {}));
        VERIFY_REFUSED(
            "cannot open this as a zip",
            importDataset({scratch.write("set.zip", bytes.substr(0, 60))}, scratch / "p", {}));
        QVERIFY(!fs::exists(scratch / "p"));
    }

    void aCancelledImportLeavesNothingAtAnyPoint()
    {
        const Scratch scratch;
        writeZip(scratch / "set.zip", {{"a.jpg", jpeg()}, {"a.xml", vocFile()}, {"b.jpg", jpeg()}});
        int points = 0;
        for (;; ++points) {
            const Monitor monitor{
                .stopRequested = [left = points]() mutable { return left-- <= 0; }};
            const std::optional<Error> error =
                errorOf([&] { importDataset({scratch / "set.zip"}, scratch / "p", monitor); });
            if (!error)
                break;
            QCOMPARE(error->kind(), Error::Kind::Cancelled);
            QVERIFY(!fs::exists(scratch / "p"));
        }
        QCOMPARE_GT(points, 10);
    }

    void anImageInsideALabelFileIsExtracted()
    {
        const Scratch scratch;
        scratch.write("set/a.json",
                      "{\"imagePath\": \"../../../evil.jpg\", \"shapes\": [], \"imageData\": \"" +
                          QByteArray::fromStdString(jpeg()).toBase64().toStdString() + "\"}");
        const auto before = hashesBelow(scratch / "set");
        for (const std::size_t added : {1, 0})
            QCOMPARE(importDataset({scratch / "set"}, scratch / "p", {}).images, added);
        const Image image = openProject(scratch / "p").dataset.images.at(0);
        QVERIFY(isInside(image.file, scratch / "p") && readFile(image.file) == jpeg());
        QCOMPARE(hashesBelow(scratch / "set"), before);
    }

    void aVideoGivesFramesByTheirNumbers()
    {
        const Scratch scratch;
        const Path video = writeVideo(scratch);
        QCOMPARE(importDataset({.source = video, .every = 25}, scratch / "p", {}).images, 3U);
        const Image last = openProject(scratch / "p").dataset.images.back();
        QCOMPARE(last.file.filename(), "frame_000050.jpg");
        QCOMPARE_LT(std::abs(cv::mean(readImage(last.file))[0] - 200), 3);
        QCOMPARE(importDataset({video}, scratch / "p", {}).images, 12U - 3);

        const Path tracks =
            scratch.write("x.xml", "<annotations><track label='cat'><box frame='7' xtl='10' "
                                   "ytl='20' xbr='30' ybr='60'/></track></annotations>");
        importDataset({tracks, video}, scratch / "q", {});
        VERIFY_CONTAINS(listingOf(scratch / "q"), "frame_000007 train: cat 10 20 20 40,");
        VERIFY_REFUSED("not a video",
                       importDataset({scratch.write("x.mp4", "text")}, scratch / "r", {}));
    }
};

QTEST_GUILESS_MAIN(ContainersTest)
#include "containers_test.moc"

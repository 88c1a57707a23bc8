#include "engine/commands/dataset/check.h"
#include "engine/commands/project/contents.h"
#include "engine/dataset/snapshot.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/image_header.h"
#include "engine/imaging/resize.h"
#include "engine/imaging/sample_images.h"
#include "engine/loader/sampler.h"
#include "engine/system/files.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

#include <QBuffer>
#include <QImage>

#include <opencv2/imgcodecs.hpp>

using namespace headroom;
using namespace headroom::test;

namespace {

std::string encoded(const cv::Mat& bgr, const char* extension)
{
    std::vector<uchar> bytes;
    cv::imencode(extension, bgr, bytes);
    return {bytes.begin(), bytes.end()};
}

std::string encoded(const QImage& image, const char* format)
{
    QBuffer buffer;
    image.save(&buffer, format, 100);
    return buffer.data().toStdString();
}

cv::Mat decodedFrom(const std::string& bytes, const std::optional<Levels>& levels = {})
{
    const Scratch scratch;
    return readImage(scratch.write("a.JPG", bytes), {levels});
}

bool isAllAbout(const cv::Mat& rgb, const cv::Scalar& colour)
{
    return cv::norm(rgb, cv::Mat(rgb.size(), CV_8UC3, colour), cv::NORM_INF) <= 3;
}

/// 100 by 80, and white from 10, 20 to 30, 60.
std::string markedJpeg()
{
    cv::Mat image = cv::Mat::zeros(80, 100, CV_8UC3);
    image(cv::Rect(10, 20, 20, 40)) = cv::Scalar::all(255);
    return encoded(image, ".jpg");
}

bool boxCoversTheMark(const Image& image)
{
    const Box box = image.annotations.at(0).shape.box;
    return std::abs(box.area() - 800) < 1 &&
           cv::mean(readImage(image.file)(cv::Rect2d(box.x, box.y, box.width, box.height)))[0] >
               250;
}

/// The left half has the lower value.
std::string deepPng(int low, int high)
{
    cv::Mat image(80, 100, CV_16U, cv::Scalar(high));
    image.colRange(0, 50) = low;
    return encoded(image, ".png");
}

std::pair<int, int> halvesOf(const cv::Mat& rgb)
{
    return {rgb.ptr(10, 10)[0], rgb.ptr(10, 90)[0]};
}

} // namespace

class ImagesTest : public QObject {
    Q_OBJECT

private slots:
    void theExactResizeIsWithinALevelOfOpenCvs()
    {
        const cv::Mat rgb = drawSampleScene(0).rgb;
        for (const int side : {7, 100, 160, 333, 1001}) {
            const Size size = fitted(sizeOf(rgb), side);
            QCOMPARE_LE(cv::norm(resizedExactly(rgb, size), resized(rgb, size), cv::NORM_INF), 1);
        }
    }

    void everyKindGivesTheColoursThatAViewerShows()
    {
        const cv::Scalar orange(200, 100, 50);
        const cv::Mat bgr(16, 16, CV_8UC3, cv::Scalar(50, 100, 200));
        for (const char* extension : {".png", ".webp", ".tiff", ".bmp", ".ppm"})
            QVERIFY2(isAllAbout(decodedFrom(encoded(bgr, extension)), orange), extension);
        // A second picture, as in an MPO file, and bytes after the end.
        QVERIFY(isAllAbout(decodedFrom(encoded(bgr, ".jpg") + markedJpeg() + "trailer"), orange));
        QVERIFY(isAllAbout(decodedFrom(encoded(cv::Mat(8, 8, CV_8U, cv::Scalar(90)), ".png")),
                           cv::Scalar::all(90)));
        QVERIFY(isAllAbout(
            decodedFrom(encoded(cv::Mat(8, 8, CV_8UC4, cv::Scalar(0, 0, 200, 51)), ".png")),
            {244, 204, 204}));

        QImage picture(16, 16, QImage::Format_RGB32);
        picture.fill(qRgb(200, 100, 50));
        QVERIFY(isAllAbout(
            decodedFrom(encoded(picture.convertToFormat(QImage::Format_Indexed8), "png")), orange));
        QVERIFY(isAllAbout(
            decodedFrom(encoded(picture.convertToFormat(QImage::Format_CMYK8888), "jpg")), orange));
    }

    void aJpegThatIsCutShortIsUsedIfMostOfItIsThere()
    {
        const Scratch scratch;
        const std::string whole = encoded(drawSampleScene(0).rgb, ".jpg");
        scratch.write("most.jpg", whole.substr(0, whole.size() * 9 / 10));
        scratch.write("little.jpg", whole.substr(0, whole.size() / 5));
        const ImportReport report = importDataset({scratch.path()}, scratch / "p", {});
        QCOMPARE(report.images, 1U);
        VERIFY_CONTAINS(listing(report.problems), "most.jpg: this JPEG is truncated; most");
        VERIFY_CONTAINS(listing(report.problems), "little.jpg: this JPEG is truncated, and half");
        QCOMPARE(cv::norm(readImage(scratch / "most.jpg").rowRange(0, 200),
                          decodedFrom(whole).rowRange(0, 200)),
                 0);
    }

    void anImageOverTheLimitsIsRefusedUnread()
    {
        std::string png = encoded(cv::Mat::zeros(8, 8, CV_8U), ".png");
        png[18] = png[22] = 0x70;
        VERIFY_REFUSED("28680x28680, over the limit of 500 megapixels", decodedFrom(png));
        const Scratch scratch;
        fs::resize_file(scratch.write("a.tif", ""), 3 * gibibyte);
        VERIFY_REFUSED("over the limit of 2.00 GiB", readImage(scratch / "a.tif"));
    }

    void boxesOfTheStoredFrameTurnWithThePhoto()
    {
        for (const int orientation : {2, 3, 4, 5, 6, 7, 8, 0, 65'537}) {
            const Scratch scratch;
            const std::string jpeg = withOrientation(markedJpeg(), orientation);
            scratch.write("a.jpg", jpeg);
            scratch.write("a.xml", vocFile());
            const Image image =
                readRequest({.source = scratch.path(), .hints = {.frame = "stored"}})
                    .dataset.images.at(0);
            QCOMPARE(image.size,
                     orientation >= 5 && orientation <= 8 ? Size(80, 100) : Size(100, 80));
            QVERIFY2(boxCoversTheMark(image), qPrintable(QString::number(orientation)));
            QCOMPARE(cv::norm(readImage(image.file),
                              cv::imdecode(std::vector<uchar>(jpeg.begin(), jpeg.end()),
                                           cv::IMREAD_COLOR_RGB)),
                     0);
        }
    }

    void theFrameIsDecidedByTheSizeOrByTheBoxes()
    {
        const auto boxesFrom = [](const std::string& body) {
            const Scratch scratch;
            scratch.write("a.jpg", withOrientation(markedJpeg(), 6));
            const ImportedDataset imported = read(scratch.write("a.xml", vocFile(body)));
            return listing(imported) +
                   (contains(problemsOf(imported), "--frame stored") ? "?" : "");
        };
        const std::string object = vocObject("cat", "10", "30");
        QCOMPARE(boxesFrom("<size><width>100</width><height>80</height></size>" + object),
                 "a none: cat 20 10 40 20,\n");
        QCOMPARE(boxesFrom("<size><width>80</width><height>100</height></size>" + object),
                 "a none: cat 10 20 20 40,\n");
        QCOMPARE(boxesFrom(vocObject("cat", "70", "95")), "a none: cat 20 70 40 25,\n");
        QCOMPARE(boxesFrom(object), "a none: cat 10 20 20 40,\n?");
    }

    void aSecondImportSwitchesTheFrame()
    {
        const Scratch scratch;
        scratch.write("set/a.jpg", withOrientation(markedJpeg(), 8));
        scratch.write("set/a.txt", "0 0.2 0.5 0.2 0.5");
        QCOMPARE(importDataset({scratch / "set"}, scratch / "p", {}).inDoubtfulFrame, 1U);
        QVERIFY(!boxCoversTheMark(openProject(scratch / "p").dataset.images.at(0)));
        importDataset({.source = scratch / "set", .hints = {.frame = "stored"}}, scratch / "p", {});
        QVERIFY(boxCoversTheMark(openProject(scratch / "p").dataset.images.at(0)));
        QVERIFY(!contains(listing(checkProject(scratch / "p", {}, {})), "--frame"));

        exportDataset(scratch / "p", {"voc"}, scratch / "out", {});
        QCOMPARE(readHeader(readFile(scratch / "out/JPEGImages/a.jpg")).stored, Size(80, 100));
        QVERIFY(boxCoversTheMark(read(scratch / "out").dataset.images.at(0)));
    }

    void deepImagesAreNeverBlackOrWhite()
    {
        QCOMPARE(halvesOf(decodedFrom(deepPng(0, 1023))), std::pair(0, 255));
        QCOMPARE(halvesOf(decodedFrom(deepPng(29'000, 31'000))), std::pair(0, 255));
        QCOMPARE(halvesOf(decodedFrom(deepPng(0, 4095), Levels{0, 65'535})), std::pair(0, 255));
        QCOMPARE(halvesOf(decodedFrom(deepPng(13'107, 65'535), Levels{0, 1023})),
                 std::pair(51, 255));
    }

    void aProjectHasOneMappingForTrainingAndExport()
    {
        const Scratch scratch;
        scratch.write("set/train/dim.png", deepPng(0, 819));
        scratch.write("set/val/bright.png", deepPng(819, 4000));
        scratch.write("set/train/dim.xml", vocFile());
        scratch.write("set/val/bright.xml", vocFile());
        importDataset({scratch / "set"}, scratch / "p", {});
        writeSnapshot(scratch / "snapshot", openProject(scratch / "p").dataset, {});
        const Dataset dataset = readSnapshot(scratch / "snapshot");
        QCOMPARE(dataset.mapping.levels, Levels(0, 4095));

        ImageCache cache;
        const Sampler sampler(
            dataset, {.size = 100, .flip = 0, .scale = 0, .crop = false, .colour = 0, .mosaic = 0});
        QCOMPARE(halvesOf(sampler.sampleAt(0, cache).rgb), std::pair(0, 51));
        exportDataset(scratch / "p", {"yolo"}, scratch / "out", {});
        QCOMPARE(halvesOf(readImage(scratch / "out/images/train/dim.png")), std::pair(0, 51));

        scratch.write("more/wide.png", deepPng(0, 60'000));
        VERIFY_CONTAINS(listing(importDataset({scratch / "more"}, scratch / "p", {}).problems),
                        "levels do not suit");
    }
};

QTEST_GUILESS_MAIN(ImagesTest)
#include "images_test.moc"

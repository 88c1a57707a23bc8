#include "engine/commands/dataset/check.h"
#include "engine/commands/project/contents.h"
#include "engine/commands/project/editing.h"
#include "engine/dataset/snapshot.h"
#include "engine/imaging/image_file.h"
#include "engine/loader/sampler.h"
#include "engine/system/files.h"
#include "tests/support/cli.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

#include <libheif/heif.h>
#include <opencv2/imgcodecs.hpp>
#include <tiffio.h>

#include <utility>

using namespace headroom;
using namespace headroom::test;

namespace {

/// A TIFF of 40 by 24, whose right half has `values` in its bands and whose left half has `left`.
struct Tiff {
    std::vector<double> values;
    int depth = CV_8U;
    int photometric = PHOTOMETRIC_RGB;
    bool isPlanar = false;
    bool isTiled = false;
    std::optional<std::uint16_t> lastBand; ///< What kind of extra sample it is.
    double left = 0;
    std::string noData;
    int pages = 1;
    const char* mode = "w";
    const char* description = "";

    Path write(const Scratch& scratch, std::string_view name = "a.tif") const
    {
        Path file = scratch.write(name, "");
#ifdef _WIN32
        TIFF* tiff = TIFFOpenW(file.c_str(), mode);
#else
        TIFF* tiff = TIFFOpen(file.c_str(), mode);
#endif
        for (int page = 0; page < pages; ++page) {
            writeTags(tiff);
            writePixels(tiff);
            TIFFWriteDirectory(tiff);
        }
        TIFFClose(tiff);
        return file;
    }

    void writeTags(TIFF* tiff) const
    {
        const auto bands = static_cast<int>(values.size());
        const int signedness = depth == CV_16S ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
        for (const auto& [tag, value] : std::initializer_list<std::pair<ttag_t, int>>{
                 {TIFFTAG_IMAGEWIDTH, 40},
                 {TIFFTAG_IMAGELENGTH, 24},
                 {TIFFTAG_SAMPLESPERPIXEL, bands},
                 {TIFFTAG_BITSPERSAMPLE, 8 * CV_ELEM_SIZE1(depth)},
                 {TIFFTAG_SAMPLEFORMAT, depth >= CV_32F ? SAMPLEFORMAT_IEEEFP : signedness},
                 {TIFFTAG_PHOTOMETRIC, photometric},
                 {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
                 {TIFFTAG_PLANARCONFIG, isPlanar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
                 {isTiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, 16}})
            TIFFSetField(tiff, tag, value);
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description);
        if (isTiled)
            TIFFSetField(tiff, TIFFTAG_TILEWIDTH, 16);
        if (lastBand)
            TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &*lastBand);
        static std::string title = "GDALNoDataValue";
        const TIFFFieldInfo field{TIFFTAG_GDAL_NODATA, -1, -1, TIFF_ASCII,
                                  FIELD_CUSTOM,        1,  0,  title.data()};
        if (!noData.empty() && !TIFFFindField(tiff, TIFFTAG_GDAL_NODATA, TIFF_ANY))
            TIFFMergeFieldInfo(tiff, &field, 1);
        if (!noData.empty())
            TIFFSetField(tiff, TIFFTAG_GDAL_NODATA, noData.c_str());
    }

    void writePixels(TIFF* tiff) const
    {
        std::vector<cv::Mat> planes;
        for (const double value : values)
            planes.emplace_back(32, 48, depth, cv::Scalar(value)).colRange(0, 20) = left;
        if (cv::Mat all; !isPlanar) {
            cv::merge(planes, all);
            planes = {all};
        }
        for (std::uint16_t plane = 0; std::cmp_less(plane, planes.size()); ++plane) {
            for (int y = 0; y < 24; y += isTiled ? 16 : 1) {
                for (int x = 0; isTiled && x < 40; x += 16)
                    TIFFWriteTile(tiff, planes[plane](cv::Rect(x, y, 16, 16)).clone().data, x, y, 0,
                                  plane);
                if (!isTiled)
                    TIFFWriteScanline(tiff, planes[plane].ptr(y), y, plane);
            }
        }
    }
};

/// Of the left half and of the right, in the last row.
std::string coloursOf(const cv::Mat& rgb)
{
    const uchar* left = rgb.ptr(rgb.rows - 1, 0);
    const uchar* right = rgb.ptr(23, 39);
    return std::format("{} {} {}, {} {} {}", left[0], left[1], left[2], right[0], right[1],
                       right[2]);
}

/// Empty if this build of libheif has no such encoder.
std::string heifOf(const cv::Mat& rgb, heif_compression_format compression)
{
    std::string bytes;
    heif_context* context = heif_context_alloc();
    if (heif_encoder* encoder = nullptr;
        heif_context_get_encoder_for_format(context, compression, &encoder).code == heif_error_Ok) {
        heif_image* image = nullptr;
        heif_image_create(rgb.cols, rgb.rows, heif_colorspace_RGB, heif_chroma_interleaved_RGB,
                          &image);
        heif_image_add_plane(image, heif_channel_interleaved, rgb.cols, rgb.rows, 8);
        int step = 0;
        std::uint8_t* pixels = heif_image_get_plane(image, heif_channel_interleaved, &step);
        rgb.copyTo(cv::Mat(rgb.size(), CV_8UC3, pixels, static_cast<std::size_t>(step)));
        heif_context_encode_image(context, image, encoder, nullptr, nullptr);
        heif_writer writer{1, [](heif_context*, const void* data, std::size_t size, void* into) {
                               static_cast<std::string*>(into)->append(
                                   static_cast<const char*>(data), size);
                               return heif_error{heif_error_Ok, heif_suberror_Unspecified, ""};
                           }};
        heif_context_write(context, &writer, &bytes);
        heif_image_release(image);
        heif_encoder_release(encoder);
    }
    heif_context_free(context);
    return bytes;
}

} // namespace

class ImageFormatsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { TIFFSetWarningHandler(nullptr); }

    void everyLayoutOfATiffGivesItsFirstThreeBands()
    {
        const Scratch scratch;
        for (const auto& [depth, unit] :
             {std::pair{CV_8U, 1.0}, {CV_16U, 257.0}, {CV_32F, 1 / 255.0}, {CV_64F, 1 / 255.0}}) {
            for (unsigned choice = 0; choice < 32; ++choice) {
                Tiff tiff{{230 * unit, 40 * unit, 90 * unit},
                          depth,
                          (choice & 1U) != 0 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK,
                          (choice & 2U) != 0,
                          (choice & 4U) != 0};
                tiff.values.resize((choice & 8U) != 0 ? 4 + choice % 3 : 3, 9 * unit);
                tiff.mode = (choice & 16U) != 0 ? "w8b" : "w";
                QCOMPARE(coloursOf(readImage(tiff.write(scratch))), "0 0 0, 230 40 90");
            }
        }
    }

    void aTiffsTagsSayWhatItsValuesMean()
    {
        const Scratch scratch;
        const auto coloursIn = [&scratch](const Tiff& tiff) {
            return coloursOf(readImage(tiff.write(scratch)));
        };
        QCOMPARE(coloursIn({{55}, CV_8U, PHOTOMETRIC_MINISWHITE}), "255 255 255, 200 200 200");
        QCOMPARE(coloursIn({{205 * 257}, CV_16U, PHOTOMETRIC_MINISWHITE}), "255 255 255, 50 50 50");
        QCOMPARE(coloursIn({{55 / 255.0}, CV_32F, PHOTOMETRIC_MINISWHITE}),
                 "255 255 255, 200 200 200");
        QCOMPARE(coloursIn({{200, 100}, CV_8U, PHOTOMETRIC_MINISBLACK}), "0 0 0, 200 100 0");
        QCOMPARE(coloursIn({.values = {200, 0, 0, 51}, .lastBand = EXTRASAMPLE_UNSPECIFIED}),
                 "0 0 0, 200 0 0");
        QCOMPARE(coloursIn({.values = {200, 0, 0, 51}, .lastBand = EXTRASAMPLE_UNASSALPHA}),
                 "255 255 255, 244 204 204");
        QCOMPARE(coloursIn({.values = {40, 0, 0, 51}, .lastBand = EXTRASAMPLE_ASSOCALPHA}),
                 "255 255 255, 244 204 204");
        QCOMPARE(
            coloursIn({.values = {200, 0, 0, 51}, .lastBand = EXTRASAMPLE_UNASSALPHA, .left = 9}),
            "9 9 9, 200 0 0");
        QCOMPARE(coloursIn({.values = {90},
                            .photometric = PHOTOMETRIC_MINISBLACK,
                            .pages = 2,
                            .description = "ImageJ=1.5\nchannels=2"}),
                 "0 0 0, 90 90 0");
        QCOMPARE(coloursIn({.values = {30, 20, 10}, .depth = CV_32F, .left = -9999}),
                 "0 0 0, 255 128 0");
        QCOMPARE(coloursIn({{55, 155, 205, 0}, CV_8U, PHOTOMETRIC_SEPARATED}),
                 "255 255 255, 200 100 50");
    }

    void noDataIsBlackAndOutOfTheRange()
    {
        const Scratch scratch;
        for (const auto& [depth, missing] : {std::pair{CV_32F, "-9999"},
                                             {CV_32F, "-3.4028234663852886e+38"},
                                             {CV_32F, "nan"},
                                             {CV_16S, "-32768"},
                                             {CV_16U, "65535"}}) {
            const Tiff tiff{.values = {30, 20, 10},
                            .depth = depth,
                            .left = std::stod(missing),
                            .noData = missing};
            QCOMPARE(coloursOf(readImage(tiff.write(scratch))), "0 0 0, 255 128 0");
        }
    }

    void whatIsNotUsedOfATiffIsReported()
    {
        const Scratch scratch;
        Tiff{.values = {1, 2, 3}, .pages = 5}.write(scratch, "set/stack.tif");
        Tiff{{1, 2, 3, 4, 5}}.write(scratch, "set/bands.tif");
        Tiff{.values = {1, 2, 3, 90}, .lastBand = EXTRASAMPLE_UNASSALPHA, .left = 60}.write(
            scratch, "set/veil.tif");
        scratch.write("set/torn.tif", readFile(scratch / "set/bands.tif").substr(0, 40));
        QCOMPARE(pagesOf(scratch / "set/stack.tif"), 5);
        const std::string problems =
            listing(importDataset({scratch / "set"}, scratch / "p", {}).problems);
        for (const char* part :
             {"stack.tif: this TIFF has 5 pages, and only page 1 is used",
              "bands.tif: this TIFF has 5 bands", "veil.tif: this TIFF has 4 bands",
              "torn.tif: cannot read this TIFF"}) {
            QVERIFY2(contains(problems, part), problems.c_str());
            VERIFY_CONTAINS(listing(checkProject(scratch / "p", {}, {})), part);
        }
    }

    void aProjectsBandsHoldForTrainingAndBothExports()
    {
        const Scratch scratch;
        Tiff{{10, 20, 1023, 341, 0}, CV_16U, PHOTOMETRIC_MINISBLACK, true}.write(scratch,
                                                                                 "set/train/a.tif");
        scratch.write("set/train/a.txt", "0 .7 .5 .4 .5");
        runCli({"import", scratch / "set", "--project", scratch / "p", "--bands", "1"});
        QCOMPARE(openProject(scratch / "p").dataset.mapping.levels, Levels(0, 10));
        VERIFY_REFUSED("no image has more than 5 bands",
                       chooseBands(scratch / "p", Bands{6, 1, 1}, {}));
        QCOMPARE(runCli({"bands", scratch / "p", "4,3,5"}).json.at("levels").at("white"), 1023);
        QVERIFY(!contains(listing(checkProject(scratch / "p", {}, {})), "TIFF"));

        const std::string expected = "0 0 0, 85 255 0";
        writeSnapshot(scratch / "snapshot", openProject(scratch / "p").dataset, {});
        const Dataset dataset = readSnapshot(scratch / "snapshot");
        ImageCache cache;
        QCOMPARE(coloursOf(cache.read(dataset.images.at(0), dataset.mapping, {40, 24})), expected);
        exportDataset(scratch / "p", {"yolo"}, scratch / "out", {});
        QCOMPARE(coloursOf(readImage(scratch / "out/images/train/a.png")), expected);

        runCli({"train", scratch / "p", "--model", "fcos-nano", "--size", "64", "--steps", "1",
                "--run", scratch / "run"});
        runCli({"predict", scratch / "run", scratch / "set/train", "--threshold", "1", "--draw",
                scratch / "drawn"});
        QCOMPARE(coloursOf(readImage(scratch / "drawn/a.tif.png")), expected);
        runCli({"export", scratch / "run", "--format", "safetensors", "--out",
                scratch / "m.safetensors"});
        QCOMPARE(toText(readJson(scratch / "m-safetensors/description.json").at("bands")),
                 "[4,3,5]");
    }

    void newerFormatsAreReadUnderAnyNameAndExportedAsOlderOnes_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        const cv::Mat rgb(80, 100, CV_8UC3, cv::Scalar(216, 108, 0));
        for (const char* extension : {".gif", ".jp2"}) {
            std::vector<uchar> bytes;
            cv::imencode(extension, cv::Mat(rgb.size(), CV_8UC3, cv::Scalar(0, 108, 216)), bytes);
            QTest::newRow(extension) << QByteArrayView(bytes).toByteArray();
        }
        QTest::newRow(".avif") << QByteArray::fromStdString(heifOf(rgb, heif_compression_AV1));
        QTest::newRow(".HEIC") << QByteArray::fromStdString(heifOf(rgb, heif_compression_HEVC));
    }

    void newerFormatsAreReadUnderAnyNameAndExportedAsOlderOnes()
    {
        QFETCH(const QByteArray, bytes);
        if (bytes.isEmpty())
            QSKIP("libheif has no encoder to make this sample with");
        const Scratch scratch;
        for (const std::string& name :
             {std::string("a") + QTest::currentDataTag(), std::string("b.jpg"), std::string("c")}) {
            scratch.write("set/train/" + name, bytes.toStdString());
            scratch.write("set/train/" + name.substr(0, 1) + ".xml", vocFile());
        }
        QCOMPARE(findImages({scratch / "set"}, {}, {}).images.size(), 3U);
        const Dataset dataset = read(scratch / "set").dataset;
        QCOMPARE(dataset.boxCount(), 3U);
        writeDataset(dataset, {"yolo"}, scratch / "out", {});
        for (const Path& copy : filesBelow(scratch / "out/images")) {
            QVERIFY(imageFormatOf(readFile(copy)) ==
                    (hasExtension(copy, ".png") ? ImageFormat::Png : ImageFormat::Jpeg));
            QCOMPARE_LT(cv::norm(cv::mean(readImage(copy)) - cv::Scalar(216, 108, 0)), 8);
        }
    }

    void addingAFolderNamesWhatItPassesOver()
    {
        const Scratch scratch;
        scratch.writeImage("a.jpg");
        scratch.write("b.dng", "II*");
        scratch.write("a.xml", vocFile());
        std::string notices;
        findImages({scratch.path()}, {},
                   {.notice = [&notices](const std::string& notice) { notices += notice; }});
        QVERIFY2(contains(notices, "1 camera raw file was not read: b.dng"), notices.c_str());
        QVERIFY2(contains(notices, "1 XML file was not read: a.xml"), notices.c_str());
    }
};

QTEST_GUILESS_MAIN(ImageFormatsTest)
#include "image_formats_test.moc"

#include "engine/dataset/label_painter.h"
#include "engine/formats/export.h"
#include "engine/formats/file_kinds.h"
#include "engine/formats/readers/legend.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"
#include "tests/support/shaped_scenes.h"

#include <opencv2/imgcodecs.hpp>

using namespace headroom;
using namespace headroom::test;

namespace {

/// 100 by 80, in four upright stripes of 40, 24, 16 and 20 columns.
cv::Mat stripes(const std::array<cv::Scalar, 4>& values, int type = CV_8U)
{
    constexpr std::array starts{0, 40, 64, 80};
    cv::Mat map(80, 100, type);
    for (std::size_t index = 0; index < values.size(); ++index)
        map.colRange(starts.at(index), 100) = values.at(index);
    return map;
}

cv::Mat colourStripes()
{
    return stripes({{{200, 0, 0}, {0, 128, 0}, {0, 0, 128}, {192, 224, 224}}}, CV_8UC3);
}

void save(const Scratch& scratch, const std::string& name, const cv::Mat& picture)
{
    std::vector<uchar> bytes;
    cv::imencode(name.substr(name.rfind('.')), picture, bytes);
    scratch.write(name, std::string(bytes.begin(), bytes.end()));
}

/// Each class of the first image with the columns that it covers, such as "sky 40, road 24".
std::string columnsOf(const ImportedDataset& imported)
{
    std::vector<std::string> parts;
    for (const Annotation& region : imported.dataset.images.at(0).annotations)
        parts.push_back(std::format("{} {:.0f}{}",
                                    imported.dataset.classWithId(region.classId).name,
                                    region.shape.area() / 80, region.shape.isStuff() ? "" : "!"));
    return join(parts, ", ");
}

} // namespace

class LabelMapImportTest : public QObject {
    Q_OBJECT

private slots:
    void theUsualLayoutsNeedNoFlags_data()
    {
        QTest::addColumn<QString>("photo");
        QTest::addColumn<QString>("map");
        QTest::newRow("CamVid") << "val/a.png" << "valannot/a.png";
        QTest::newRow("CamVid's colours") << "val/a.png" << "val_labels/a_L.png";
        QTest::newRow("VOC") << "JPEGImages/a.jpg" << "SegmentationClass/a.png";
        QTest::newRow("folders") << "images/val/a.jpg" << "masks/val/a.png";
        QTest::newRow("beside the photo") << "val/a.jpg" << "val/a_mask.png";
    }

    void theUsualLayoutsNeedNoFlags()
    {
        QFETCH(const QString, photo);
        QFETCH(const QString, map);
        const Scratch scratch;
        scratch.writeImage(photo.toStdString());
        save(scratch, map.toStdString(), stripes({0, 1, 2, 255}));
        scratch.write("classes.txt", "\xEF\xBB\xBFsky\r\nroad\r\ncar\r\n");
        scratch.write("ImageSets/Segmentation/val.txt", "a\n");
        scratch.write("ImageSets/Main/train.txt", "a\n");
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(columnsOf(imported), "sky 40, road 24, car 16");
        QCOMPARE(imported.problems.size(), 1U);
        VERIFY_CONTAINS(problemsOf(imported), "1600 pixels of the value 255 are ignored");
        QVERIFY(imported.dataset.images.size() == 1 &&
                imported.dataset.images[0].split == Split::Val);
        QCOMPARE(imagesBelow(scratch.path(), {}), std::vector{scratch / photo.toStdString()});
    }

    void cityscapesGetsTheClassesOfItsBenchmark()
    {
        const Scratch scratch;
        scratch.writeImage("leftImg8bit/train/ulm/ulm_01_19_leftImg8bit.png");
        const std::string start = "gtFine/train/ulm/ulm_01_19_gtFine_";
        save(scratch, start + "labelIds.png", stripes({23, 7, 26, 1}));
        save(scratch, start + "instanceIds.png", stripes({23, 7, 26000, 1}, CV_16U));
        save(scratch, start + "color.png", colourStripes());
        scratch.write(
            start + "polygons.json",
            R"({"imgHeight": 80, "imgWidth": 100, "objects": [{"label": "sky", "polygon": [[0, 0], [40, 0], [40, 80]]}]})");
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(columnsOf(imported), "road 24, sky 40, car 16");
        QVERIFY(imported.dataset.classes.size() == 19 && imported.dataset.images.size() == 1);
    }

    void aListOfClassesHasManyForms_data()
    {
        QTest::addColumn<QString>("text");
        QTest::newRow("CVAT")
            << "# label:color_rgb:parts:actions\nblue sky:0,0,200::\nroad:0,128,0::\ncar:128,0,0::";
        QTest::newRow("a table")
            << "name,r,g,b\nblue sky, 0, 0, 200\n\"road\",0,128,0\ncar,128,0,0";
        QTest::newRow("a spreadsheet")
            << "sep=;\nB;G;R;Note;Name;\n200;0;0;a;blue sky;\n;;;;\n0;128.0;0;b;road\n0;0;128;;car";
        QTest::newRow("colours first") << "0 0 200\tblue sky\n0 128 0 road\n128 0 0 car";
        QTest::newRow("with indices") << "7 blue sky 0 0 200\n8 road (0, 128, 0)\n9 car 128 0 0";
    }

    void aListOfClassesHasManyForms()
    {
        QFETCH(const QString, text);
        const Scratch scratch;
        scratch.writeImage("images/a.jpg");
        save(scratch, "masks/a.png", colourStripes());
        scratch.write("labelmap.txt", text.toStdString());
        QCOMPARE(columnsOf(read(scratch.path())), "blue sky 40, road 24, car 16");
    }

    void namesMayHoldNumbers()
    {
        const auto listed = [](const char* text) {
            std::string all;
            for (const Legend::Entry& entry : Legend::parse(text).entries)
                all += std::format("{}={};", entry.index, entry.name);
            return all;
        };
        QCOMPARE(listed("Pixel Value, Class\n0, background\n3, 2 wheeler"),
                 "0=background;3=2 wheeler;");
        QCOMPARE(listed("__ignore__\n_background_\nzone 1\nzone 2"),
                 "0=background;1=zone 1;2=zone 2;");
        QCOMPARE(listed("road\n2 wheeler"), "0=road;1=2 wheeler;");
        VERIFY_REFUSED("the class in 'car 1 x 3'", listed("sky 1 2 3\nroad 4 5 6\ncar 1 x 3"));
    }

    void aPaletteGivesIndicesUnlessTheFilesDisagree()
    {
        const Scratch scratch;
        scratch.writeImage("JPEGImages/a.jpg");
        std::vector<int> colours(256); // So the first class and void are both black.
        colours[1] = 0x800000;
        colours[2] = 0x008000;
        scratch.write("SegmentationClass/a.png", palettePng(stripes({0, 1, 2, 255}), colours));
        QCOMPARE(columnsOf(read(scratch.path())), "class 0 40, class 1 24, class 2 16");

        scratch.writeImage("JPEGImages/b.jpg");
        scratch.write("SegmentationClass/b.png", palettePng(stripes({0, 1, 1, 1}), {0x800000, 0}));
        QCOMPARE(read(scratch.path()).dataset.classNames(),
                 std::vector<std::string>({"class #000000", "class #008000", "class #800000"}));
    }

    void whiteIsAClassAmongSpreadGreys()
    {
        const Scratch scratch;
        scratch.writeImage("images/a.jpg");
        save(scratch, "masks/a.png", stripes({0, 128, 255, 128}));
        QCOMPARE(columnsOf(read(scratch.path())), "class 0 40, class 128 44, class 255 16");
        scratch.write("classes.txt", "sky\nroad\ncar");
        QCOMPARE(columnsOf(read(scratch.path())), "sky 40, road 44, car 16");
    }

    void blackIsTheBackgroundOfABlackAndWhiteMask()
    {
        const Scratch scratch;
        scratch.writeImage("images/a.jpg");
        save(scratch, "masks/a.png", stripes({0, 255, 0, 0}));
        for (const char* list : {"crack", "crack\nbackground", "name\nbackground\ncrack"}) {
            scratch.write("classes.txt", list);
            QCOMPARE(columnsOf(readRequest({scratch.path(), {}, "masks"})),
                     "background 76, crack 24");
        }
    }

    void aListBesideInstanceMasksDoesNotMakeThemLabelMaps()
    {
        const Scratch scratch;
        for (const char* photo : {"images/a.jpg", "images/b.jpg"})
            scratch.writeImage(photo);
        save(scratch, "masks/a.png", stripes({0, 1, 0, 2}));
        save(scratch, "masks/b.png", stripes({0, 1, 2, 3}));
        scratch.write("classes.txt", "cat\ndog\nbird\nfish");
        QCOMPARE(read(scratch.path()).format, "instances");
    }

    void aPictureForEachClassIsNoLabelMap()
    {
        const Scratch scratch;
        scratch.writeImage("images/a.jpg");
        for (const char* mask : {"masks/car/a.png", "masks/road/a.png"})
            save(scratch, mask, stripes({0, 255, 0, 0}));
        VERIFY_REFUSED("a picture for each class", readRequest({scratch.path(), {}, "masks"}));
    }

    void strayValuesAreReportedAndMakeNoClasses()
    {
        const Scratch scratch;
        scratch.writeImage("images/a.jpg");
        cv::Mat map = stripes({0, 1, 2, 1});
        map.at<uchar>(5, 5) = 77;
        map.at<uchar>(9, 50) = 3;
        save(scratch, "masks/a.png", map);
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(imported.dataset.classes.size(), 3U);
        VERIFY_CONTAINS(problemsOf(imported), "(3 and 77); of their pixels, 2 are ignored");

        scratch.writeImage("lossy/images/a.jpg");
        cv::Mat shifted = colourStripes();
        shifted.colRange(40, 43) = cv::Scalar(200, 0, 0);
        save(scratch, "lossy/maps/a.jpg", shifted);
        const ImportedDataset lossy =
            readRequest({scratch / "lossy", {}, "masks", {.masksFolder = scratch / "lossy/maps"}});
        QCOMPARE(lossy.dataset.classes.size(), 3U);
        VERIFY_CONTAINS(problemsOf(lossy), "stray values");
    }

    void aListThatIsOneShortIsAmbiguousUntilTheValueIsNamed()
    {
        const Scratch scratch;
        scratch.writeImage("train/a.jpg");
        save(scratch, "trainannot/a.png", stripes({0, 1, 2, 3}));
        scratch.write("classes.txt", "sky\nroad\ncar");
        VERIFY_REFUSED("lists 3 classes, but the label maps hold values up to 3",
                       read(scratch.path()));
        QCOMPARE(columnsOf(readRequest({.source = scratch.path(), .hints = {.ignoredValue = "3"}})),
                 "sky 40, road 24, car 16");
        VERIFY_REFUSED("cannot be 'x'",
                       readRequest({.source = scratch.path(), .hints = {.ignoredValue = "x"}}));
    }

    void exportsKeepEveryPixel()
    {
        const Scratch scratch;
        const auto mapOf = [](const Dataset& dataset) {
            return LabelPainter(dataset).labelMapOf(dataset.images.at(0));
        };
        Dataset dataset = shapedDataset(scratch, 2, 0);
        dataset.images[0].ignored = {{0, 0, 9, 9}};
        writeDataset(dataset, {"masks"}, scratch / "masks", {});
        const Dataset painted = read(scratch / "masks").dataset;
        QCOMPARE(painted.classNames(), std::vector<std::string>({"dart", "frame", "background"}));
        QVERIFY(mapOf(painted) == mapOf(dataset) && mapOf(painted).at(1, 1) == LabelMap::ignored);

        writeDataset(painted, {"coco"}, scratch / "coco", {});
        QVERIFY(mapOf(read(scratch / "coco").dataset) == mapOf(dataset));
    }
};

QTEST_GUILESS_MAIN(LabelMapImportTest)
#include "label_map_import_test.moc"

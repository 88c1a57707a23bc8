#include "engine/imaging/image_file.h"
#include "engine/system/files.h"
#include "engine/text/text.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

#include <opencv2/imgcodecs.hpp>
#include <zlib.h>

using namespace headroom;
using namespace headroom::test;

namespace {

constexpr const char* cat = "a none: cat 10 20 20 40,\n";

constexpr const char* compressedMask = "{\"size\": [80, 100], \"counts\": \"di03]20\\\\k6\"}";

constexpr const char* superviselyFile = R"({"objects": [
            {"classTitle": "cat", "geometryType": "polygon", "tags": [{"name": "age", "value": 3}],
             "points": {"exterior": [[0, 0], [10, 0], [10, 10], [0, 10]], "interior": [[[2, 2], [4, 2], [4, 4], [2, 4]]]}},
            {"classTitle": "dog", "geometryType": "bitmap", "bitmap": {"origin": [50, 10], "data": "BITMAP"}}]})";

std::string cocoWithMask(const std::string& segmentation)
{
    return cocoFile(
        R"({"image_id": 1, "category_id": 1, "bbox": [10, 20, 20, 40], "segmentation": )" +
        segmentation + '}');
}

/// 100 by 80, with each value in its rectangle.
void writeMask(const Scratch& scratch, const std::string& name, int type,
               std::initializer_list<std::pair<cv::Scalar, cv::Rect>> regions)
{
    cv::Mat mask = cv::Mat::zeros(80, 100, type);
    for (const auto& [value, region] : regions)
        mask(region) = value;
    scratch.write(name, encodePng(mask));
}

/// As Label Studio packs a brush stroke, from runs of pixels that are in turn clear and set.
std::string brushOf(std::initializer_list<int> runs)
{
    std::string bits = std::format("{:032b}{:05b}{:016b}", 4 * 100 * 80, 7, 0x237F);
    for (int value = 0; const int run : runs) {
        bits += std::format("111{:016b}{:08b}", 4 * run - 1, value);
        value = 255 - value;
    }
    bits.resize((bits.size() + 7) / 8 * 8, '0');
    std::vector<std::string> bytes;
    for (std::size_t at = 0; at < bits.size(); at += 8)
        bytes.push_back(std::to_string(std::stoi(bits.substr(at, 8), nullptr, 2)));
    return '[' + join(bytes, ",") + ']';
}

std::string studioTask(const std::string& data, const std::vector<std::string>& results)
{
    std::string text;
    for (const std::string& result : results)
        text += std::format(R"({}{{"original_width": 100, "original_height": 80, {}}})",
                            text.empty() ? "" : ",", result);
    return R"([{"data": )" + data + R"(, "annotations": [{"result": [)" + text + "]}]}]";
}

const std::string studioBox = R"("value": {"x": 10, "y": 25, "width": 20, "height": 50)";
const cv::Rect first(10, 20, 20, 40);
const cv::Rect second(50, 10, 10, 10);

} // namespace

class OtherToolsTest : public QObject {
    Q_OBJECT

private slots:
    void everyFormatGivesTheSameBoxHoweverItIsSaved_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("content");
        const auto add = [](const char* row, const char* name, const std::string& content) {
            QTest::newRow(row) << name << toQString(content);
        };
        const std::string region =
            R"({"shape_attributes": {"name": "rect", "x": 10, "y": 20, "width": 20, "height": 40}, "region_attributes": {"kind": "cat"}})";
        const std::string asset = R"({"asset": {"name": "a.jpg", "state": 2},
            "regions": [{"type": "RECTANGLE", "tags": ["cat"], "boundingBox": {"left": 10, "top": 20, "width": 20, "height": 40}}]})";
        add("kitti", "a.txt",
            "\ncat\t0,00 0 -10 30,0 6e1 10 20 -1 -1 -1 -1000 -1000 -1000 -10 0.9 \n");
        add("pascaltext", "a.txt",
            "# Compatible with PASCAL Annotation Version 1.00\nImage filename : "
            "\"C:\\set\\a.jpg\"\nImage size (X x Y x C) : 100 x 80 x 3\n"
            "Bounding box for object 1 \"cat\" (Xmin, Ymin) - (Xmax, Ymax) : (10,0, 20) - (30, "
            "60)\n");
        add("via 1", "x.json",
            R"({"a.jpg9": {"filename": "a.jpg", "regions": {"0": )" + region + "}}}");
        add("via 2", "x.json",
            R"({"_via_img_metadata": {"a.jpg9": {"filename": "a.jpg", "regions": [)" + region +
                R"(]}, "b.jpg9": {"filename": "b.jpg", "regions": []}}})");
        add("via 3", "x.json",
            R"({"project": {"vid_list": ["1"]}, "attribute": {"1": {"aname": "kind", "options": {"0": "cat"}}}, "file": {"4": {"fname": "a.jpg"}},
            "view": {"1": {"fid_list": ["4"]}}, "metadata": {"1_x": {"vid": "1", "xy": [2, 10, 20, 20, 40], "av": {"1": "0"}}}})");
        add("via table", "x.csv",
            "#filename;file_size;region_shape_attributes;region_attributes\n"
            R"(a.jpg;9;"{""name"":""rect"",""x"":10,""y"":20,""width"":20,""height"":40}";"{""kind"":{""cat"":true}}")");
        add("vott asset", "0f-asset.json", asset);
        add("vott export", "x.json",
            R"({"tags": [{"name": "cat"}], "assets": {"0f": )" + asset +
                R"(, "1e": {"asset": {"name": "b.jpg", "state": 0}, "regions": []}}})");
        add("vott 1", "x.json",
            R"({"frames": {"a.jpg": [{"x1": 20, "y1": 40, "x2": 60, "y2": 120, "width": 200, "height": 160, "tags": ["cat"]}]}})");
        add("supervisely", "a.jpg.json",
            R"({"objects": [{"classTitle": "cat", "geometryType": "rectangle", "points": {"exterior": [[29, 59], [10, 20]]}}]})");
        add("labelbox", "x.ndjson",
            R"({"data_row": {"external_id": "a.jpg"}, "projects": {"p": {"labels": [{"annotations": {"objects": [{"name": "cat", "bounding_box": {"top": 20, "left": 10, "height": 40, "width": 20}}]}}]}}})"
            "\n\n"
            R"({"data_row": {"external_id": "b.jpg"}, "projects": {"p": {"labels": []}}})");
    }

    void everyFormatGivesTheSameBoxHoweverItIsSaved()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, content);
        const QString marked = QChar::ByteOrderMark + QString(content).replace("\n", "\r\n");
        const std::string wide(reinterpret_cast<const char*>(marked.utf16()),
                               2 * static_cast<std::size_t>(marked.size()));
        for (const std::string& bytes :
             {content.toStdString(),
              "\xEF\xBB\xBF" + QString(content).replace('\n', '\r').toStdString(), wide}) {
            const ImportedDataset imported = readBeside(name.toStdString(), bytes);
            QCOMPARE(listing(imported), cat);
            QVERIFY(std::string_view(QTest::currentDataTag()).starts_with(imported.format));
        }
    }

    void kittisLabelsAreOfOneCameraAndLeaveDontCareOut()
    {
        const Scratch scratch;
        const Path left = scratch.writeImage("image_2/a.png");
        scratch.writeImage("image_3/a.png");
        scratch.write("calib/a.txt", "P0: 1 0 0 0 0 1 0 0 0 0 1 0");
        scratch.write("label_2/a.txt",
                      "light 2 0.5 1 -10 10 20 30 60 -1 -1 -1 -1000 -1000 -1000 "
                      "-10\nDontCare -1 -1 -10 50 10 60 20 -1 -1 -1 -1000 -1000 -1000 -10");
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(imported.dataset.images.at(0).file, left);
        QCOMPARE(imported.dataset.classNames(), std::vector<std::string>{"light 2"});
        QCOMPARE(partsOf(imported), "occluded=1 truncated=0.5;");
        QVERIFY(imported.dataset.images[0].ignored == std::vector<Box>({{50, 10, 10, 10}}));
    }

    void cocoMasksComeInEverySpelling_data()
    {
        QTest::addColumn<QString>("segmentation");
        for (
            const char* spelling :
            {"[[10, 20, 14, 20, 14, 23]]", "[10, 20, 14, 20, 14, 23]",
             "[[[10, 20, 14, 20, 14, 23]]]", "[[[10, 20], [14, 20], [14, 23]]]",
             "[[10, 20], [14, 20], [14, 23]]",
             R"([[{"x": 10, "y": 20}, {"x": 14, "y": 20}, {"x": "14", "y": 23}], []])",
             R"({"size": [80, 100], "counts": [820, 3, 77, 3, 7097]})", compressedMask,
             R"({"size": [80, 100], "counts": "b'di03]20\\\\k6'"})",
             R"([{"size": [80, 100], "counts": [820, 3, 7177]}, {"size": [80, 100], "counts": [821, 2, 77, 3, 7097]}])"})
            QTest::newRow(spelling) << spelling;
    }

    void cocoMasksComeInEverySpelling()
    {
        QFETCH(const QString, segmentation);
        const ImportedDataset imported =
            readBeside("x.json", cocoWithMask(segmentation.toStdString()));
        QCOMPARE(problemsOf(imported), "");
        QCOMPARE(listing(imported), cat);
        QCOMPARE(partsOf(imported), "mask 6;");
    }

    void aMaskThatClaimsAHugeSizeCostsOnlyItself()
    {
        for (const char* mask :
             {R"({"size": [2000000000, 2000000000], "counts": [0, 4000000000000000000]})",
              R"({"size": [1, 400000000], "counts": [0, 400000000]})",
              R"({"size": [80, 100], "counts": [0, 9000000000000]})",
              R"({"size": [80, 100], "counts": "oooooooooooooooooo"})"}) {
            const ImportedDataset imported = readBeside("x.json", cocoWithMask(mask));
            QCOMPARE(listing(imported) + partsOf(imported), std::string(cat) + ';');
            VERIFY_CONTAINS(problemsOf(imported), "keeps its box but not its mask");
        }
        VERIFY_CONTAINS(
            problemsOf(readBeside(
                "x.xml",
                R"(<annotations><image name="a"><mask label="c" rle="0, 1" left="0" top="0" width="900000" height="900000"/></image></annotations>)")),
            "over the limit");
    }

    void faultyCocoIdsCostOnlyWhatIsInDoubt()
    {
        const Scratch scratch;
        for (const char* name : {"a.jpg", "b.jpg", "c.jpg"})
            scratch.writeImage(name);
        scratch.write("x.json", R"({"categories": [{"id": 1, "name": "cat"}],
            "images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}, {"id": 2, "file_name": "c.jpg"}, {"id": 3, "file_name": "a.jpg"}],
            "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}, {"image_id": 2, "category_id": 1, "bbox": [1, 2, 3, 4]},
                            {"image_id": 3, "category_id": 1, "bbox": [1, 2, 3, 4]}, {"image_id": 3, "category_id": 1, "bbox": [5, 6, 7, 8]}]})");
        const ImportedDataset imported =
            readRequest({.source = scratch.path(), .unlabelledAreEmpty = true});
        QCOMPARE(listing(imported),
                 "a none: cat 1 2 3 4, cat 5 6 7 8,\nb unlabelled:\nc unlabelled:\n");
        VERIFY_CONTAINS(problemsOf(imported), "'a.jpg' is listed twice, as ids 1 and 3");
        VERIFY_CONTAINS(problemsOf(imported), "the id 2, which both 'b.jpg' and 'c.jpg' have");
    }

    void aRealCategoryZeroStays()
    {
        const ImportedDataset imported = readBeside(
            "x.json",
            R"({"categories": [{"id": 1, "name": "dog", "supercategory": "none"}, {"id": 0, "name": "cat", "supercategory": "none"}],
            "images": [{"id": 1, "file_name": "a.jpg"}], "annotations": [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 0, 0], "segmentation": [[1, 1, 5, 1, 5, 5]], "keypoints": [2, 2, 4, 4, 5, 5]}]})");
        QCOMPARE(join(imported.dataset.classNames(), " "), "cat dog");
        QCOMPARE(listing(imported) + partsOf(imported),
                 "a none: dog 1 1 4 4,\nmask 8 1=2,2 2=4,4 3=5,5;");
        VERIFY_CONTAINS(problemsOf(imported), "'cat' from 0 to 1");
    }

    void objectsThatAreOnlyGroupedStayApart()
    {
        const std::string shapes =
            R"(<box label="c" group_id="1" xtl="50" ytl="50" xbr="60" ybr="60"/><polygon label="c" group_id="1" points="1,1;5,1;5,5"/>)";
        QCOMPARE(listing(readBeside("x.xml", R"(<annotations><image name="a">)" + shapes +
                                                 "</image></annotations>")),
                 "a none: c 50 50 10 10, c 1 1 4 4,\n");
    }

    void aMaskOfOneValueHasAnObjectForEachRegion()
    {
        for (const auto& [ground, value] : {std::pair{0.0, 1.0}, {0, 255}, {255, 0}}) {
            const Scratch scratch;
            scratch.writeImage("images/a.jpg");
            writeMask(scratch, "masks/a.png", CV_8U,
                      {{ground, {0, 0, 100, 80}}, {value, first}, {value, second}});
            QCOMPARE(partsOf(read(scratch.path())), "mask 100;mask 800;");
        }
    }

    void labelMeKeypointsGoByName()
    {
        const auto shape = [](const char* label, int group, const char* points) {
            return std::format(
                R"({{"label": "{}", "group_id": {}, "shape_type": "{}", "points": [{}]}})", label,
                group, contains(points, "],") ? "rectangle" : "point", points);
        };
        const std::string shapes =
            join({shape("pet", 0, "[1, 1], [9, 9]"), shape("tail", 0, "[8, 8]"),
                  shape("pet", 1, "[11, 1], [19, 9]"), shape("nose", 1, "[12, 2]"),
                  shape("tail", 1, "[18, 8]")},
                 ",");
        QCOMPARE(
            partsOf(readBeside("a.json", R"({"imagePath": "a.jpg", "shapes": [)" + shapes + "]}")),
            "tail=8,8;tail=18,8 nose=12,2;");
    }

    void cvatKeepsTracksAttributesMasksAndSkeletons()
    {
        const Scratch scratch;
        scratch.writeImage("frame_000000.png");
        scratch.write("annotations.xml", R"(<annotations>
            <track id="4" label="cat" group_id="1"><box frame="0" occluded="1" xtl="10" ytl="20" xbr="30" ybr="60"><attribute name="colour">ginger</attribute></box></track>
            <track id="5" label="pose" group_id="1"><skeleton frame="0"><points label="nose" points="12,22"/><points label="tail" occluded="1" points="28,58"/></skeleton></track>
            <track id="6" label="dog"><mask frame="0" rle="1, 3, 2" left="50" top="10" width="3" height="2"/></track></annotations>)");
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(listing(imported), "frame_000000 none: cat 10 20 20 40, dog 50 10 3 2,\n");
        QCOMPARE(partsOf(imported),
                 "nose=12,22 tail=28,58? track 4 colour=ginger occluded=true;mask 3 track 6;");
        const Mask& mask = imported.dataset.images[0].annotations[1].shape.mask();
        QVERIFY(!mask.contains({50.5, 10.5}) && mask.contains({52.5, 10.5}) &&
                mask.contains({50.5, 11.5}));
    }

    void theVideosOfACvatProjectStayApart()
    {
        for (const int frameOfSecond : {0, 2}) {
            const Scratch scratch;
            scratch.writeImage("two/frame_000000.png");
            scratch.write("annotations.xml", std::format(R"(<annotations><meta><project><tasks>
                <task><id>1</id><size>2</size><source>one.mp4</source></task><task><id>2</id><size>2</size><source>two.mp4</source></task></tasks></project></meta>
                <track label="dog" task_id="1"><box frame="0" xtl="1" ytl="2" xbr="3" ybr="6"/></track>
                <track label="cat" task_id="2"><box frame="{}" xtl="10" ytl="20" xbr="30" ybr="60"/></track></annotations>)",
                                                         frameOfSecond));
            const ImportedDataset imported = read(scratch.path());
            QCOMPARE(listing(imported), "frame_000000 none: cat 10 20 20 40,\n");
            VERIFY_CONTAINS(problemsOf(imported), "task 1 (one.mp4)");
        }
    }

    void labelStudioRegionsAreMadeOfSeveralResults()
    {
        const ImportedDataset imported = readBeside(
            "x.json",
            studioTask(
                R"({"image": "a.jpg"})",
                {R"("id": "r", )" + studioBox + '}',
                 R"("id": "r", )" + studioBox + R"(, "taxonomy": [["pet", "cat"]]})",
                 R"("id": "r", "from_name": "says", )" + studioBox + R"(, "text": ["miaow"]})",
                 R"("id": "k", "parentID": "r", "value": {"x": 20, "y": 50, "width": 1, "keypointlabels": ["nose"]})",
                 R"("id": "b", "value": {"brushlabels": ["dog"], "rle": )" +
                     brushOf({1050, 4, 96, 4, 6846}) + '}'}));
        QCOMPARE(listing(imported), "a none: cat 10 20 20 40, dog 50 10 4 2,\n");
        QCOMPARE(partsOf(imported), "nose=20,40 says=miaow;mask 8;");

        const std::string box =
            R"({"x": 10, "y": 25, "width": 20, "height": 50, "original_width": 100)";
        const ImportedDataset minimal = readBeside(
            "x.json", R"([{"ocr": "/upload/3fa94c1e-a.jpg", "bbox": [)" + box +
                          R"(}], "label": [)" + box +
                          R"(, "labels": ["cat"]}]}, {"ocr": "b.jpg", "annotation_id": 2}])");
        QCOMPARE(listing(minimal) + problemsOf(minimal), std::string(cat) + "b none:\n");
    }

    void aLabelStudioTaskMayHaveSeveralPictures()
    {
        const std::string box = studioBox + R"(, "rectanglelabels": ["cat"]})";
        const std::string onSecond = "a none:\nb none: cat 10 20 20 40,\n";
        QCOMPARE(listing(readBeside("x.json", studioTask(R"({"image": ["a.jpg", "b.jpg"]})",
                                                         {R"("item_index": 1, )" + box}))),
                 onSecond);
        QCOMPARE(listing(readBeside("x.json", studioTask(R"({"left": "a.jpg", "right": "b.jpg"})",
                                                         {R"("to_name": "right", )" + box}))),
                 onSecond);
        const ImportedDataset unclear =
            readBeside("x.json", studioTask(R"({"image": ["a.jpg", "b.jpg"]})", {box}));
        QCOMPARE(listing(unclear), cat);
        VERIFY_CONTAINS(problemsOf(unclear), "a list of 2 pictures");
    }

    void superviselyKeepsBitmapsHolesAndTheOrderOfClasses()
    {
        const std::string png = encodePng(cv::Mat(2, 3, CV_8UC4, cv::Scalar::all(255)));
        std::string packed(1000, '\0');
        uLongf length = 1000;
        compress(reinterpret_cast<Bytef*>(packed.data()), &length,
                 reinterpret_cast<const Bytef*>(png.data()), static_cast<uLong>(png.size()));
        const Scratch scratch;
        scratch.writeImage("ds/img/a.png");
        scratch.write("meta.json", R"({"classes": [{"title": "dog"}, {"title": "cat"}]})");
        scratch.write("ds/ann/a.png.json",
                      toQString(superviselyFile)
                          .replace("BITMAP", toQString(toBase64(packed.substr(0, length))))
                          .toStdString());
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(listing(imported) + problemsOf(imported),
                 "a none: cat 0 0 10 10, dog 50 10 3 2,\n");
        QCOMPARE(partsOf(imported), "mask 96 age=3;mask 6;");
        QCOMPARE(imported.dataset.classes.front().name, "dog");
    }

    void masksComeAsPictures_data()
    {
        QTest::addColumn<QString>("photo");
        QTest::addColumn<QStringList>("masks");
        QTest::addColumn<int>("type");
        QTest::newRow("a folder for each photo")
            << "a/images/a.png" << QStringList{"a/masks/0f3e.png", "a/masks/9a1b.png"} << CV_8U;
        QTest::newRow("numbered files")
            << "images/a.jpg" << QStringList{"masks/a_1.png", "masks/a_2.png"} << CV_8U;
        QTest::newRow("numbers") << "PNGImages/a.png" << QStringList{"PedMasks/a_mask.png"}
                                 << CV_8U;
        QTest::newRow("numbers beside the photo")
            << "a.tif" << QStringList{"a_masks.png"} << CV_16U;
        QTest::newRow("other words") << "frame_07.png" << QStringList{"mask_07.png"} << CV_8U;
        QTest::newRow("colours") << "images/a.png" << QStringList{"instances/a.png"} << CV_8UC3;
    }

    void masksComeAsPictures()
    {
        QFETCH(const QString, photo);
        QFETCH(const QStringList, masks);
        QFETCH(const int, type);
        const Scratch scratch;
        scratch.writeImage(photo.toStdString());
        if (masks.size() == 1)
            writeMask(scratch, masks[0].toStdString(), type,
                      {{{1, 0, 0}, first}, {{2, 9, 0}, second}});
        for (qsizetype index = 0; masks.size() > 1 && index < masks.size(); ++index)
            writeMask(scratch, masks[index].toStdString(), type,
                      {{255, index == 0 ? first : second}});
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(listing(imported),
                 toUtf8(toPath(photo).stem()) + " none: object 10 20 20 40, object 50 10 10 10,\n");
        QCOMPARE(partsOf(imported), "mask 800;mask 100;");
    }

    void masksTakeTheirClassFromTheirNameAndYieldToOtherLabels()
    {
        const Scratch scratch;
        scratch.writeImage("images/a.jpg");
        writeMask(scratch, "masks/a_cat_0.png", CV_8U, {{255, first}});
        writeMask(scratch, "masks/dog/a.png", CV_8U, {{255, second}});
        const std::string both = "a none: cat 10 20 20 40, dog 50 10 10 10,\n";
        QCOMPARE(listing(read(scratch.path())), both);
        scratch.write("a.xml", vocFile());
        QCOMPARE(listing(read(scratch.path())), cat);
        VERIFY_CONTAINS(problemsOf(read(scratch.path())), "2 pictures of masks were not read");
        QCOMPARE(listing(readRequest({scratch.path(), {}, "instances"})), both);
    }

    void aMapOfClassesIsNotTakenForObjects()
    {
        const Scratch scratch;
        scratch.writeImage("images/a.jpg");
        writeMask(scratch, "masks/a.png", CV_8U,
                  {{1, first}, {1, {70, 20, 20, 40}}, {2, second}, {2, {50, 40, 10, 10}}});
        QCOMPARE(read(scratch.path()).format, "masks");
    }

    void photosOfPeopleInMasksArePhotos()
    {
        const Scratch scratch;
        scratch.writeImage("faces/1.png");
        scratch.writeImage("masks/1.png");
        QCOMPARE(listing(read(scratch.path())), "1 unlabelled:\n1 unlabelled:\n");
    }

    void anUnknownFormatIsCalledThat()
    {
        for (const auto& [name, content] : {std::pair{"a.txt", "cat: 1 2"},
                                            {"a.json", R"({"boxes": []})"},
                                            {"a.xml", "<doc/>"},
                                            {"a.csv", "a,b"}})
            VERIFY_REFUSED("unknown format", readBeside(name, content));
    }
};

QTEST_GUILESS_MAIN(OtherToolsTest)
#include "other_tools_test.moc"

#include "engine/system/files.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

namespace {

std::string sized(int width, int height)
{
    return std::format("<size><width>{}</width><height>{}</height></size>", width, height);
}

constexpr const char* cat = "a none: cat 10 20 20 40,\n";

} // namespace

class PlacementTest : public QObject {
    Q_OBJECT

private slots:
    void sharesOfTheImageAreScaledAndReported()
    {
        const ImportedDataset imported = readBeside(
            "x.json",
            cocoFile(
                R"({"image_id": 1, "category_id": 1, "bbox": [0.1, 0.25, 0.2, 0.5], "segmentation": [[10, 20, 30, 20, 30, 60]], "keypoints": [0.2, 0.5, 2]})"));
        QCOMPARE(listing(imported), cat);
        QCOMPARE(partsOf(imported), "mask 400 1=20,40;");
        VERIFY_CONTAINS(problemsOf(imported), "read as shares");
        const std::string voc = vocFile("<object><name>cat</name><bndbox><xmin>.1</xmin><ymin>.25</"
                                        "ymin><xmax>.3</xmax><ymax>.75</ymax></bndbox></object>");
        QCOMPARE(listing(readBeside("a.xml", voc)), cat);
        QCOMPARE(listing(readBeside("a.xml", voc, {.coordinates = "pixels"})),
                 "a none: cat 0.1 0.25 0.2 0.5,\n");
    }

    void labelsFollowAnImageThatWasResized()
    {
        const std::string shrunk = vocFile(sized(200, 160) + vocObject("cat", "120", "180"));
        const ImportedDataset imported = readBeside("a.xml", shrunk);
        QCOMPARE(listing(imported), "a none: cat 60 10 30 20,\n");
        VERIFY_CONTAINS(problemsOf(imported), "so its labels were scaled");
        VERIFY_REFUSED("lies outside", readBeside("a.xml", shrunk, {.coordinates = "pixels"}));
        QCOMPARE(
            listing(readBeside(
                "x.json", cocoFile(R"({"image_id": 1, "category_id": 1, "bbox": [5, 10, 10, 20]})",
                                   R"("width": 50, "height": 40)"))),
            cat);
    }

    void aWrongSizeAloneMovesNothing()
    {
        for (const std::string& size :
             {sized(200, 160), sized(80, 100), sized(20, 16), sized(0, 0)})
            QCOMPARE(listing(readBeside("a.xml", vocFile(size + vocObject("cat", "10", "30")))),
                     cat);
        const std::string unclear = vocFile(sized(200, 160) + vocObject("cat", "10", "30"));
        VERIFY_CONTAINS(problemsOf(readBeside("a.xml", unclear)), "--coordinates declared");
        QCOMPARE(listing(readBeside("a.xml", unclear, {.coordinates = "declared"})),
                 "a none: cat 5 10 10 20,\n");
    }

    void oneOverhangDoesNotRescaleTheOthers()
    {
        const Scratch scratch;
        for (const char* name : {"a", "b", "c", "d", "e"}) {
            scratch.writeImage(std::format("{}.jpg", name));
            scratch.write(
                std::format("{}.xml", name),
                vocFile(sized(640, 360) + vocObject("cat", "10", *name == 'e' ? "110" : "30")));
        }
        const std::string listed = listing(read(scratch.path()));
        QVERIFY2(listed.starts_with(cat) && listed.ends_with("cat 10 20 90 40,\n"), listed.c_str());
    }

    void aFolderOfBoxesHoldsPhotos()
    {
        const Scratch scratch;
        for (const char* kind : {"bags", "boxes"}) {
            scratch.writeImage(std::format("images/{}/1.jpg", kind));
            scratch.write(std::format("labels/{}/1.xml", kind),
                          vocFile(vocObject(kind, "10", "30")));
        }
        const Dataset dataset = read(scratch.path()).dataset;
        QCOMPARE(filesOf(dataset.images),
                 std::vector({scratch / "images/bags/1.jpg", scratch / "images/boxes/1.jpg"}));
        QCOMPARE(listing(dataset), "1 none: bags 10 20 20 40,\n1 none: boxes 10 20 20 40,\n");
    }

    void oneImageShowsThatItsNeighboursWereResizedToo()
    {
        const Scratch scratch;
        scratch.writeImage("a.jpg");
        scratch.writeImage("b.jpg");
        scratch.write("a.xml", vocFile(sized(200, 160) + vocObject("cat", "10", "30")));
        scratch.write("b.xml", vocFile(sized(200, 160) + vocObject("cat", "120", "180")));
        QCOMPARE(listing(read(scratch.path())),
                 "a none: cat 5 10 10 20,\nb none: cat 60 10 30 20,\n");
    }

    void theFrameThatTheUserNamesWins()
    {
        const Scratch scratch;
        writeFile(scratch / "a.jpg", withOrientation(readFile(scratch.writeImage("a.jpg")), 6));
        scratch.write("a.xml", vocFile(sized(100, 80) + vocObject("cat", "10", "30")));
        const ImportedDataset detected = read(scratch.path());
        QCOMPARE(listing(detected), "a none: cat 20 10 40 20,\n");
        VERIFY_CONTAINS(problemsOf(detected), "--frame upright");
        QCOMPARE(listing(readRequest({.source = scratch.path(), .hints = {.frame = "upright"}})),
                 cat);
    }

    void anglesAreKept_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("content");
        const auto add = [](const char* row, const char* name, const std::string& content) {
            QTest::newRow(row) << name << toQString(content);
        };
        const std::string lying =
            "<bndbox><xmin>0</xmin><ymin>30</ymin><xmax>40</xmax><ymax>50</ymax></bndbox>";
        add("CVAT's COCO", "x.json",
            cocoFile(
                R"({"image_id": 1, "category_id": 1, "bbox": [0, 30, 40, 20], "attributes": {"rotation": 90.0}})"));
        add("Detectron2", "x.json",
            cocoFile(
                R"({"image_id": 1, "category_id": 1, "bbox": [20, 40, 40, 20, -90], "bbox_mode": 4})"));
        add("CVAT's VOC", "a.xml",
            vocFile("<object><name>cat</name>" + lying +
                    "<attributes><attribute><name>rotation</name><value>90.0</value></attribute></"
                    "attributes></object>"));
        add("roLabelImg", "a.xml",
            vocFile("<object><name>cat</name><robndbox><cx>20</cx><cy>40</cy><w>40</w><h>20</"
                    "h><angle>1,57079632679</angle></robndbox></object>"));
        add("CSV", "x.csv", "file,class,cx,cy,w,h,angle\na,cat,20,40,40,20,90");
        add("DOTA", "a.txt", "30 20 30 60 10 60 10 20 cat 0");
        add("X-AnyLabeling", "a.json",
            R"({"imagePath": "a.jpg", "shapes": [{"label": "cat", "shape_type": "rotation", "points": [[30, 20], [30, 60], [10, 60], [10, 20]]}]})");
    }

    void anglesAreKept()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, content);
        const ImportedDataset imported = readBeside(name.toStdString(), content.toStdString());
        QCOMPARE(listing(imported), cat);
        QCOMPARE(partsOf(imported), "turned 40x20@90;");
        VERIFY_CONTAINS(problemsOf(imported), "1 box is rotated");
    }

    void cornersInACocoFileAreRecognised()
    {
        const std::string box = R"({"image_id": 1, "category_id": 1, "bbox": [60, 40, 90, 70]})";
        const std::string file = cocoFile(box + ',' + box + ',' + box);
        VERIFY_CONTAINS(listing(readBeside("x.json", file)), "cat 60 40 30 30,");
        VERIFY_CONTAINS(listing(readBeside("x.json", file, {.boxes = "xywh"})), "cat 60 40 40 40,");
    }

    void changedNamesAreFound_data()
    {
        QTest::addColumn<QString>("image");
        QTest::addColumn<QString>("label");
        QTest::newRow("an encoded label") << "écran 1" << "%C3%A9cran%201";
        QTest::newRow("an encoded image") << "%C3%A9cran%201" << "écran 1";
        QTest::newRow("a prefixed label") << "my cat" << "3fa94c1e-my_cat";
        QTest::newRow("a prefixed image") << "3fa94c1e-a" << "a";
        QTest::newRow("both") << "é" << "77b0d2aa__%C3%A9";
    }

    void changedNamesAreFound()
    {
        QFETCH(const QString, image);
        QFETCH(const QString, label);
        const Scratch scratch;
        scratch.writeImage("images/" + image.toStdString() + ".png");
        scratch.write("labels/" + label.toStdString() + ".xml", vocFile());
        QCOMPARE(listing(read(scratch.path())), image.toStdString() + " none: cat 10 20 20 40,\n");
    }

    void anotherUploadOfTheSameNameIsAnotherImage()
    {
        const Scratch scratch;
        scratch.writeImage("aaaaaaaa-a.png");
        scratch.write("bbbbbbbb-a.xml", vocFile());
        scratch.writeImage("b.png");
        scratch.write("20240102-b.xml", vocFile());
        VERIFY_REFUSED("cannot find the image", read(scratch.path()));
    }

    void drawnCopiesAreNotTheImages()
    {
        const Scratch scratch;
        const Path original = scratch.writeImage("photos/a.jpg");
        for (const char* copy :
             {"AnnotationsVisualization/a.jpg", "Annotations/previews/a.png", "photos/a_viz.jpg"})
            scratch.writeImage(copy);
        scratch.write("Annotations/a.xml", vocFile());
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(filesOf(imported.dataset.images), std::vector{original});
        VERIFY_CONTAINS(problemsOf(imported), "left out 3 pictures that seem to be copies");
    }

    void namesThatLookTheSameAreOneClass()
    {
        const ImportedDataset imported =
            readBeside("a.xml", vocFile(vocObject("caf\u00e9 cat", "1", "2") +
                                        vocObject("cafe\u0301\u00a0 cat\u200b", "3", "4")));
        QCOMPARE(imported.dataset.classNames(), std::vector<std::string>{"café cat"});
        VERIFY_CONTAINS(problemsOf(imported), "were merged");
    }

    void labelMesListGivesTheOrder()
    {
        const Scratch scratch;
        scratch.writeImage("data/a.jpg");
        scratch.write(
            "data/a.json",
            R"({"imagePath": "a.jpg", "shapes": [{"label": "cat", "shape_type": "rectangle", "points": [[1, 1], [9, 9]]}]})");
        scratch.write("labels.txt", "__ignore__\n_background_\ndog\ncat\n");
        for (const Path& source : {scratch.path(), scratch / "data"})
            QCOMPARE(join(read(source).dataset.classNames(), " "), "dog cat");
    }

    void whatIsNotReadIsCountedByKind()
    {
        const Scratch scratch;
        scratch.writeImage("a.jpg");
        scratch.write("a.xml", vocFile());
        for (const char* name :
             {"b.CR2", "c.nef", "train.tfrecord", "extra.json", "x.blob", "README.md", "Thumbs.db"})
            scratch.write(name, "{}");
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(imported.problems.size(), 4U);
        for (const char* part : {"2 camera raw files were not read: b.CR2 and c.nef",
                                 "1 TFRecord file", "1 JSON file", "1 .blob file"})
            VERIFY_CONTAINS(problemsOf(imported), part);
    }
};

QTEST_GUILESS_MAIN(PlacementTest)
#include "placement_test.moc"

#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

#include <format>

using namespace headroom;
using namespace headroom::test;
using namespace std::string_literals;

class ImportTest : public QObject {
    Q_OBJECT

private slots:
    void vocDevkitKeepsItsSplits()
    {
        const Scratch scratch;
        for (const char* name : {"a", "b", "c"}) {
            scratch.writeImage(std::format("JPEGImages/{}.jpg", name));
            scratch.writeImage(std::format("SegmentationClass/{}.png", name));
            scratch.write(std::format("Annotations/{}.xml", name), vocFile());
        }
        scratch.write("ImageSets/Main/trainval.txt", "a\nb\n");
        scratch.write("ImageSets/Main/val.txt", "b\r\n");
        scratch.write("ImageSets/Main/test.txt", "c");
        scratch.write("ImageSets/Layout/test.txt", "a");
        const std::string expected =
            "a train: cat 10 20 20 40,\nb val: cat 10 20 20 40,\nc test: cat 10 20 20 40,\n";
        QCOMPARE(listing(read(scratch.path())), expected);
        QCOMPARE(listing(read(scratch / "Annotations")), expected);
    }

    void vocBoxesAreRepairedOrDroppedAndReported()
    {
        const Scratch scratch;
        scratch.writeImage("a.PNG");
        scratch.write("a.xml",
                      vocFile("<size><width>0</width><height>0</height></size>" +
                              vocObject(" cat ", "30,5", "1e1", "<difficult>1</difficult>") +
                              vocObject("Cat", "90", "104", "<part><bndbox/></part>") +
                              vocObject("cat", "5", "5") + vocObject("cat", "NaN", "5") +
                              vocObject("cat", "200", "300")));
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(listing(imported), "a none: cat 10 20 20.5 40 difficult, Cat 90 20 10 40,\n");
        QCOMPARE(imported.problems.size(), 6U);
        for (const char* part :
             {"not 0x0", "box 2 ('Cat') of 'a.PNG' reaches outside", "has no area", "not a number",
              "lies outside", "differ only in case"})
            VERIFY_CONTAINS(problemsOf(imported), part);
    }

    void oneBadFileCostsOnlyItself()
    {
        const Scratch scratch;
        for (const char* name : {"good.jpg", "torn.jpg", "bare.jpg", "empty.jpg"})
            scratch.writeImage(name);
        scratch.write("fake.jpg", "not a picture");
        for (const char* name : {"good.xml", "orphan.xml", "fake.xml"})
            scratch.write(name, vocFile());
        scratch.write("empty.xml", vocFile(""));
        scratch.write("torn.xml", "<annotation>\n<obj");

        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(listing(imported),
                 "empty none:\ngood none: cat 10 20 20 40,\nbare unlabelled:\ntorn unlabelled:\n");
        for (const char* part :
             {"torn.xml: this is not valid XML (line 2", "orphan.xml: cannot find",
              "fake.jpg: this is not an image", "bare.jpg: this image has no labels"})
            VERIFY_CONTAINS(problemsOf(imported), part);
    }

    void imagesAloneAreNoAnswerToLabelsThatHoldNone()
    {
        const Scratch scratch;
        scratch.writeImage("photos/a.jpg");
        scratch.write("labels/notes.md", "none yet");
        VERIFY_REFUSED("found no labels here",
                       readRequest({scratch / "labels", scratch / "photos"}));
    }

    void namesakesInTwoSplitsStayApart()
    {
        const Scratch scratch;
        scratch.writeImage("images/train/1.jpg", {100, 100});
        scratch.writeImage("images/valid/1.jpg", {200, 200});
        for (const char* split : {"train", "valid", "test"})
            scratch.write(std::format("labels/{}/1.txt", split), "0 0.5 0.5 0.2 0.2");
        scratch.write("classes.txt", "cat\n");
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(listing(imported), "1 train: cat 40 40 20 20,\n1 val: cat 80 80 40 40,\n");
        VERIFY_CONTAINS(problemsOf(imported), "cannot find the image '1'");
    }

    void anotherMachinesPathIsFound()
    {
        const Scratch scratch;
        scratch.writeImage("photos/größe.v2.jpg");
        const Path label =
            scratch.write("set/x.xml", vocFile(R"(<path>C:\data\GRÖßE.v2.JPG</path>)"));
        VERIFY_REFUSED("--images", read(label));
        QCOMPARE(listing(readRequest({label, scratch / "photos"})), "größe.v2 none:\n");
    }

    void cocoIdsAreOpaque()
    {
        const Scratch scratch;
        scratch.writeImage("val2017/a.jpg");
        scratch.writeImage("val2017/b.jpg");
        scratch.write("annotations/captions_val2017.json", R"({"images": []})");
        const Path labels = scratch.write("annotations/instances_val2017.json", R"({
            "categories": [{"id": 0, "name": "all", "supercategory": "none"},
                           {"id": 90, "name": "dog"}, {"id": "c", "name": "cat"}],
            "images": [{"id": 12345678901, "file_name": "a.jpg"}, {"id": 0, "file_name": "b.jpg"}],
            "annotations": [
                {"image_id": "12345678901", "category_id": "c", "bbox": [1.5, 2, 3, 4], "iscrowd": 1},
                {"image_id": 12345678901, "category_id": 90, "segmentation": [[5, 5, 9, 5, 9, 8]]},
                {"id": 7, "image_id": 0, "category_id": 4, "bbox": [1, 2, 3, 4]}]})");
        for (const Path& source : {scratch.path(), labels}) {
            const ImportedDataset imported = read(source);
            QCOMPARE(listing(imported),
                     "a val: cat 1.5 2 3 4 crowd, dog 5 5 4 3,\nb unlabelled:\n");
            QCOMPARE(imported.dataset.classNames(), std::vector({"dog"s, "cat"s}));
            QCOMPARE(imported.dataset.images[0].annotations[1].shape.mask().polygons().at(0).size(),
                     3U);
            QCOMPARE(problemsOf(imported),
                     "instances_val2017.json: left out annotation 7 (there is no category 4)\n" +
                         (source == labels ? ""s
                                           : "captions_val2017.json: 1 JSON file was not read: "
                                             "captions_val2017.json\n"));
        }
    }

    void aNanInJsonCostsOneBox()
    {
        const Scratch scratch;
        scratch.writeImage("NaN.jpg");
        const ImportedDataset imported = read(scratch.write("a.json", R"({
            "categories": [{"id": 1, "name": "NaN"}], "images": [{"id": 1, "file_name": "NaN.jpg"}],
            "annotations": [{"image_id": 1, "category_id": 1, "bbox": [NaN, -Infinity, 3, 4]},
                            {"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}]})"));
        QCOMPARE(listing(imported), "NaN none: NaN 1 2 3 4,\n");
        QCOMPARE(imported.problems.size(), 1U);
    }

    void yoloRowsAreDecidedOneByOne()
    {
        const Scratch scratch;
        scratch.writeImage("fit/images/a.jpg");
        scratch.write("fit/labels/a.txt", "\xEF\xBB\xBF"
                                          "1 0.5 0.5 0.2 0.5\r\n\r\n"
                                          "0\t0,5\t0,5\t0,2\t0,5\t0,9\n"
                                          "0,0.5,0.5,0.2,0.5\n"
                                          "1 0.1 0.25 0.3 0.25 0.3 0.5\n"
                                          "7 0.5 0.5 0.2 0.5\n"
                                          "0 50 40 20 40\n");
        scratch.writeImage("check/images/b.jpg");
        scratch.write("check/labels/b.txt", "");
        const Path yaml =
            scratch.write("data.yaml", "path: /gone\ntrain: /old/set/fit/images\n"
                                       "val: ../check/images\nnames: {1: dog, 0: cat}\n");
        for (const Path& source : {scratch.path(), yaml}) {
            const ImportedDataset imported = read(source);
            QCOMPARE(listing(imported), "b val:\na train: dog 40 20 20 40, cat 40 20 20 40, "
                                        "cat 40 20 20 40, dog 10 20 20 20,\n");
            QCOMPARE(imported.dataset.classNames(), std::vector({"cat"s, "dog"s}));
            VERIFY_CONTAINS(problemsOf(imported), "line 6 has the unknown class 7");
            VERIFY_CONTAINS(problemsOf(imported), "line 7 has coordinates that are not normalised");
        }
    }

    void darknetListsGiveTheSplits()
    {
        const Scratch scratch;
        for (const char* name : {"train_1", "x"}) {
            scratch.writeImage(std::format("obj/{}.jpg", name));
            scratch.write(std::format("obj/{}.txt", name), "0 .5 .5 1 1");
        }
        scratch.write("obj.names", "cat");
        scratch.write("train.txt", "data/obj/x.jpg");
        scratch.write("valid.txt", R"(D:\darknet\obj\train_1.jpg)");
        QCOMPARE(listing(read(scratch.path())),
                 "train_1 val: cat 0 0 100 80,\nx train: cat 0 0 100 80,\n");
    }

    void eachYoloFolderFollowsItsOwnClassList()
    {
        const Scratch scratch;
        for (const char* split : {"train", "val"}) {
            scratch.writeImage(std::format("{}/a.jpg", split));
            scratch.write(std::format("{}/a.txt", split), "0 .5 .5 1 1");
        }
        scratch.write("train/classes.txt", "cat\ndog");
        scratch.write("val/classes.txt", "dog\ncat");
        QCOMPARE(listing(read(scratch.path())),
                 "a train: cat 0 0 100 80,\na val: dog 0 0 100 80,\n");
    }

    void yoloKeypointsAreNotAPolygon()
    {
        const Scratch scratch;
        scratch.writeImage("test1/a.jpg");
        scratch.write("test1/a.txt", "0 .5 .5 .2 .5 .1 .25 2 0 0 0");
        scratch.write("data.yaml", "names: [cat]\nkpt_shape: [2, 3]");
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(listing(imported), "a none: cat 40 20 20 40,\n");
        QCOMPARE(imported.dataset.images[0].annotations[0].shape.keypoints(),
                 std::vector<Keypoint>({{{10, 20}, 2}, {{0, 0}, 0}}));
    }

    void anImagesOwnLabelsBeatAStraysAndASplitBeatsNone()
    {
        const Scratch scratch;
        scratch.writeImage("voc/b.jpg");
        scratch.write("voc/a.xml",
                      vocFile("<filename>b.jpg</filename>" + vocObject("stray", "1", "2")));
        scratch.write("voc/b.xml", vocFile());
        QCOMPARE(listing(read(scratch / "voc")), "b none: cat 10 20 20 40,\n");

        scratch.writeImage("coco/cam1/a.jpg");
        for (const char* name : {"coco/all.json", "coco/test_tubes_val.json"})
            scratch.write(name, R"({"categories": [{"id": 1, "name": "cat"}],
                "images": [{"id": 2, "file_name": "cam2/a.jpg"}, {"id": 1, "file_name": "cam1/a.jpg"}],
                "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}]})");
        QCOMPARE(listing(read(scratch / "coco")), "a val: cat 1 2 3 4,\n");
    }

    void nothingImportableSaysWhy()
    {
        const Scratch scratch;
        VERIFY_REFUSED("absent: there is no such file or folder", read(scratch / "absent"));
        VERIFY_REFUSED("looks for COCO .json, Pascal VOC .xml", read(scratch.path()));
        VERIFY_REFUSED("a.json: this is not valid JSON", read(scratch.write("1/a.json", "[1, 2")));
        VERIFY_REFUSED("a.json: this file is in an unknown format",
                       read(scratch.write("2/a.json", "[]")));
        VERIFY_REFUSED("a.xml: this file is in an unknown format",
                       read(scratch.write("3/a.xml", "<html/>")));
        VERIFY_REFUSED("a.txt: this file has no usable YOLO row",
                       read(scratch.write("4/a.txt", "0 50 40 20 40")));
        VERIFY_REFUSED("no label format named 'png'", readRequest({scratch.path(), {}, "png"}));
    }
};

QTEST_GUILESS_MAIN(ImportTest)
#include "import_test.moc"

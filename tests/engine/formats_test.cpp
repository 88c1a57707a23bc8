#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

namespace {

constexpr const char* labelMeFile =
    R"({"imagePath": "..\\old\\A.JPG", "imageData": null, "shapes": [
    {"label": "cat", "shape_type": "rectangle", "points": [[30, 60], [10, 20]]},
    {"label": "ball", "shape_type": "circle", "points": [[50, 40], [53, 44]]},
    {"label": "dog", "points": [[1, 1], [5, 1], [5, 4]], "group_id": 3},
    {"label": "dog", "shape_type": "polygon", "points": [[8, 8], [9, 8], [9, 9]], "group_id": 3},
    {"label": "nose", "shape_type": "point", "points": [[2, 2]], "group_id": 3},
    {"label": "__ignore__", "shape_type": "polygon", "points": [[0, 0], [9, 0], [9, 9]]},
    {"label": "wire", "shape_type": "line", "points": [[0, 0], [9, 9]]},
    {"label": "dot", "shape_type": "point", "points": [[3, 3]]},
    {"label": "torn", "points": [[3]]}]})";

constexpr const char* cvatFile = R"(<annotations>
    <meta><task><labels><label><name>unused</name></label><label><name>cat</name></label></labels></task></meta>
    <image name="a.jpg" subset="Validation" width="100" height="80">
        <tag label="indoors"/>
        <box label="cat" xtl="10" ytl="20" xbr="30" ybr="60"><attribute name="difficult">true</attribute></box>
        <box label="cat" xtl="40" ytl="30" xbr="60" ybr="40" rotation="90"/>
        <ellipse label="cat" cx="50" cy="40" rx="10" ry="5"/>
        <polygon label="cat" points="1,2;3,4;6,5"/>
        <polyline label="cat" points="1,2;3,4"/>
    </image></annotations>)";

constexpr const char* labelStudioFile = R"([
    {"data": {"photo": "/data/upload/3/0a1b2c3d-a.jpg"}, "annotations": [
        {"updated_at": "2024", "result": [
            {"original_width": 100, "original_height": 80, "value": {"x": 10, "y": 25, "width": 20, "height": 50, "rectanglelabels": ["cat"]}},
            {"original_width": 100, "original_height": 80, "value": {"x": 50, "y": 25, "width": 20, "height": 50, "rotation": 90, "rectanglelabels": ["dog"]}},
            {"value": {"choices": ["indoors"]}},
            {"original_width": 100, "original_height": 80, "value": {"points": [[0, 0], [10, 0], [10, 10]], "polygonlabels": ["cat"]}}]},
        {"updated_at": "2023", "result": []},
        {"updated_at": "2025", "was_cancelled": true, "result": []}]},
    {"data": {"image": "/data/local-files/?d=set%2Fb.jpg"}, "annotations": [{"result": []}]},
    {"data": {"image": "waiting.jpg"}, "annotations": []}])";

constexpr const char* minimalLabelStudioFile = R"([{"image": "s3:\/\/bucket/a.jpg", "label": [
    {"x": 10, "y": 25, "width": 20, "height": 50, "rectanglelabels": ["cat"]}]}])";

constexpr const char* createMlFile = R"([{"image": "a.jpg", "annotations": [
    {"label": "cat", "coordinates": {"x": 20, "y": 40, "width": 20, "height": 40}}]}])";

constexpr const char* cat = "a none: cat 10 20 20 40,\n";

} // namespace

class FormatsTest : public QObject {
    Q_OBJECT

private slots:
    void labelMeShapesGiveTheirExtents()
    {
        const ImportedDataset imported = readBeside("x.json", labelMeFile);
        QCOMPARE(listing(imported), "a none: cat 10 20 20 40, ball 45 35 10 10, dog 1 1 8 8,\n");
        const ShapeParts& parts = imported.dataset.images[0].annotations[2].shape.parts();
        QCOMPARE(parts.mask.polygons().size(), 2U);
        QCOMPARE(parts.keypoints, std::vector<Keypoint>({{{2, 2}, 2}}));
        for (const char* part :
             {"'__ignore__'", "no area (line, 'wire')", "no area (point, 'dot')", "damaged shape"})
            VERIFY_CONTAINS(problemsOf(imported), part);
    }

    void cvatShapesGiveTheirExtents()
    {
        const ImportedDataset imported = readBeside("x.xml", cvatFile);
        QCOMPARE(
            listing(imported),
            "a val: cat 10 20 20 40 difficult, cat 45 25 10 20, cat 40 35 20 10, cat 1 2 5 3,\n");
        QCOMPARE(imported.dataset.classes.front().name, "unused");
        QCOMPARE(imported.problems.size(), 2U);
        VERIFY_CONTAINS(problemsOf(imported), "is rotated");
    }

    void cvatTracksSkipWhatIsOutside()
    {
        const Scratch scratch;
        for (const char* frame :
             {"images/frame_000007.PNG", "images/frame_000008.PNG", "images/frame_000009.PNG"})
            scratch.writeImage(frame);
        scratch.write("annotations.xml",
                      "<annotations><track label='cat'>"
                      "<box frame='7' outside='0' xtl='10' ytl='20' xbr='30' ybr='60'/>"
                      "<box frame='8' outside='1' xtl='10' ytl='20' xbr='30' "
                      "ybr='60'/></track></annotations>");
        QCOMPARE(
            listing(read(scratch.path())),
            "frame_000007 none: cat 10 20 20 40,\nframe_000008 none:\nframe_000009 unlabelled:\n");
    }

    void centresAndPercentagesAreConverted()
    {
        QCOMPARE(listing(readBeside("test_1.json", createMlFile)), cat);
        QCOMPARE(listing(readBeside("x.json", minimalLabelStudioFile)), cat);
        const ImportedDataset imported = readBeside("x.json", labelStudioFile);
        QCOMPARE(listing(imported),
                 "a none: cat 10 20 20 40, dog 10 20 40 20, cat 0 0 10 8,\nb none:\n");
        VERIFY_CONTAINS(problemsOf(imported), "annotated 2 times, and the latest is used");
    }

    void orientedRowsInPixelsGiveTheirExtent()
    {
        QCOMPARE(listing(readBeside("a.txt", "gsd:0.1\n20 20 30 40 20 60 10 40 big cat 1\n")),
                 "a none: big cat 10 20 20 40 difficult,\n");
    }

    void tablesAreReadByTheirHeader_data()
    {
        QTest::addColumn<QString>("table");
        QTest::newRow("TensorFlow")
            << "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,100,80,cat,10,20,30,60";
        QTest::newRow("another order")
            << "X Max,cell_type,Y_min,x-min,ymax,Image\n30,cat,20,10,60,a";
        QTest::newRow("a spreadsheet's")
            << "sep=;\nMy labels;;\n\nfile;label;x1;y1;x2;y2\r\n;;;\r\n\"a.jpg\"; cat "
               ";10,0;2e1;30;60;;\r\n";
        QTest::newRow("from zero") << "img\tname\tx0\ty0\tx1\ty1\na.jpg\tcat\t10\t20\t30\t60";
        QTest::newRow("sizes")
            << "image_id,width,height,category,x,y,w,h\na,100,80,cat,10,20,20,40";
        QTest::newRow("centres") << "path,class,cx,cy,width,height\nC:\\a.jpg,cat,0.2,0.5,0.2,0.5";
        QTest::newRow("Open Images")
            << "ImageID,Source,LabelName,XMin,XMax,YMin,YMax\na,x,cat,\"0,1\",0.3,0.25,0.75";
        QTest::newRow("prefixes")
            << "img_fName,class_label,bbx_xtl,bbx_ytl,bbx_xbr,bbx_ybr\na.jpeg,cat,10,20,30,60";
    }

    void tablesAreReadByTheirHeader()
    {
        QFETCH(const QString, table);
        const ImportedDataset imported = readBeside("x.csv", table.toStdString());
        QCOMPARE(listing(imported), cat);
        QCOMPARE(problemsOf(imported), "");
    }

    void openImagesCodesGetTheirNames()
    {
        const Scratch scratch;
        scratch.writeImage("a.jpg");
        scratch.write("class-descriptions-boxable.csv", "/m/01yrx,Cat\n");
        scratch.write(
            "validation-annotations-bbox.csv",
            "ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf\na,/m/01yrx,0.1,0.3,0.25,0.75,1");
        QCOMPARE(listing(read(scratch.path())), "a val: Cat 10 20 20 40 crowd,\n");
    }

    void anAmbiguousTableIsNotGuessedAt()
    {
        const std::string packed = "image,label,bbox\na,cat,\"[10, 20, 30, 60]\"";
        VERIFY_REFUSED("--boxes xyxy", readBeside("x.csv", packed));
        QCOMPARE(listing(readBeside("x.csv", packed, {.boxes = "xyxy"})), cat);
        QCOMPARE(listing(readBeside("x.csv", packed, {.boxes = "xywh"})),
                 "a none: cat 10 20 30 60,\n");
        VERIFY_REFUSED(
            "'xmin' and 'X_MIN' could mean the same",
            readBeside("x.csv", "file,class,xmin,X_MIN,ymin,xmax,ymax\na,cat,1,2,3,4,5"));
        VERIFY_REFUSED("no header", readBeside("x.csv", "a.jpg,10,20,30,60,cat"));
    }

    void aBadRowCostsOnlyItself()
    {
        const ImportedDataset imported =
            readBeside("x.csv", "file,class,xmin,ymin,xmax,ymax\na,\"dog,1,2,3,4\nb,dog,1,5,2,3,"
                                "4\na,\"cat\",10,20,30,60");
        QCOMPARE(listing(imported), std::string(cat) + "b unlabelled:\n");
        VERIFY_CONTAINS(problemsOf(imported), "line 2, whose cells");
        VERIFY_CONTAINS(problemsOf(imported), "line 3, whose cells");
    }

    void aLegacyEncodingIsDeclaredOrGiven()
    {
        const std::string body = vocFile(vocObject("\xC3\xA8\xB9\xB7", "10", "30"));
        const std::string expected = "a none: 猫狗 10 20 20 40,\n";
        QCOMPARE(listing(readBeside("a.xml", "<?xml version='1.0' encoding='GB2312'?>" + body)),
                 expected);
        VERIFY_REFUSED("--encoding", readBeside("a.xml", body));
        QCOMPARE(listing(readBeside("a.xml", body, {.encoding = "GB2312"})), expected);
        VERIFY_REFUSED("no text encoding named 'runes'",
                       readBeside("a.xml", body, {.encoding = "runes"}));
    }

    void deepNestingIsRefused()
    {
        VERIFY_REFUSED("nested deeper than",
                       readBeside("x.json", "{\"categories\":" + std::string(1'000'000, '[')));
    }

    void theSameBoxesTwiceAreImportedOnce()
    {
        const Scratch scratch;
        scratch.writeImage("a.jpg");
        scratch.writeImage("b.jpg");
        scratch.write("a.xml", vocFile(vocObject("cat", "10.4", "30")));
        scratch.write("train.csv",
                      "file,class,xmin,ymin,xmax,ymax\na,cat,10,20,30,60\nb,dog,1,2,3,4");
        const ImportedDataset imported = read(scratch.path());
        QCOMPARE(listing(imported), "a train: cat 10.4 20 19.6 40,\nb train: dog 1 2 2 2,\n");
        QCOMPARE(problemsOf(imported), "");
    }

    void differentLabelSetsAreListedForAChoice()
    {
        const Scratch scratch;
        scratch.writeImage("images/a.jpg");
        scratch.write("first/a.xml", vocFile());
        scratch.write("second/a.xml", vocFile(vocObject("dog", "50", "70")));
        scratch.write("a.txt", "0 .5 .5 1 1");
        VERIFY_REFUSED("1. Pascal VOC in first: 1 image, 1 box\n  2. Pascal VOC in second: 1 "
                       "image, 1 box\n  3. YOLO",
                       read(scratch.path()));
        const ImportedDataset second = readRequest({.source = scratch.path(), .labelSet = 2});
        QCOMPARE(listing(second), "a none: dog 50 20 20 40,\n");
        QCOMPARE(second.dataset.classes.size(), 1U);
        QCOMPARE(listing(readRequest({scratch.path(), {}, "yolo"})), "a none: 0 0 0 100 80,\n");
        VERIFY_REFUSED("3 different sets", readRequest({.source = scratch.path(), .labelSet = 4}));
    }

    void plainImagesImportUnlessLabelsWouldBeIgnored()
    {
        const Scratch scratch;
        scratch.writeImage("a.jpg");
        scratch.write("notes.txt", "taken in spring");
        QCOMPARE(listing(read(scratch.path())), "a unlabelled:\n");
        scratch.write("a.json", "{\"objects\": []}");
        VERIFY_REFUSED("--format images", read(scratch.path()));
        QCOMPARE(listing(readRequest({scratch.path(), {}, "images"})), "a unlabelled:\n");
    }
};

QTEST_GUILESS_MAIN(FormatsTest)
#include "formats_test.moc"

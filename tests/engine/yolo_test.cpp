#include "engine/core/random.h"
#include "engine/formats/export.h"
#include "engine/system/files.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

namespace {

ImportedDataset readYolo(const std::string& rows, const std::string& listName = "classes.txt",
                         const std::string& list = "cat\ndog", const ImportHints& hints = {})
{
    const Scratch scratch;
    scratch.writeImage("a.png");
    scratch.write("a.txt", rows);
    scratch.write(listName, list);
    return readRequest({.source = scratch.path(), .hints = hints});
}

/// Rows of small objects anywhere in the image. `rest` gives what follows the class for one that
/// has that box.
std::string randomRows(Random& random, const std::function<std::vector<double>(const Box&)>& rest)
{
    std::string rows;
    for (std::size_t left = 4 + random.index(20); left > 0; --left) {
        rows += '0';
        for (const double number : rest({random.uniform(0, 0.75), random.uniform(0, 0.75),
                                         random.uniform(0.05, 0.25), random.uniform(0.05, 0.25)}))
            rows += std::format(" {:.6g}", number);
        rows += '\n';
    }
    return rows;
}

} // namespace

class YoloTest : public QObject {
    Q_OBJECT

private slots:
    void aRowsMeaningFollowsFromTheValues_data()
    {
        QTest::addColumn<QString>("rows");
        QTest::addColumn<QString>("parts");
        const auto add = [](const char* name, const char* rows, const char* parts) {
            QTest::newRow(name) << rows << parts;
        };
        add("a score", "0 .2 .5 .2 .5 .91", ";");
        add("a track", "0 .2 .5 .2 .5 7", "track 7;");
        add("a score and a track", "0 .2 .5 .2 .5 .91 7", "track 7;");
        add("a score and the first track", "0 .2 .5 .2 .5 .91 1", "track 1;");
        add("a track and a score", "0 .2 .5 .2 .5 7 .91", "track 7;");
        add("a score and no track", "0 .2 .5 .2 .5 .91 -1", ";");
        add("the first track and a score", "0 .2 .5 .2 .5 1 .91", "track 1;");
        add("a polygon of the first track", "0 .1 .25 .3 .25 .3 .75 .9 1", "mask 400 track 1;");
        add("keypoints", "0 .2 .5 .2 .5 .15 .3 2 0 0 0 .25 .7 1", "1=15,24 3=25,56?;");
        add("one keypoint", "0 .2 .5 .2 .5 .15 .3 2", "1=15,24;");
        add("tracked keypoints", "0 .2 .5 .2 .5 .15 .3 2 .25 .7 2 .9 4",
            "1=15,24 2=25,56 track 4;");
        add("a polygon", "0 .1 .25 .3 .25 .3 .75", "mask 400;");
        add("an upright rectangle", "0 .1 .25 .3 .25 .3 .75 .1 .75", "mask 800;");
        add("a tracked polygon", "0 .1 .25 .3 .25 .3 .75 .9 12", "mask 400 track 12;");
    }

    void aRowsMeaningFollowsFromTheValues()
    {
        QFETCH(const QString, rows);
        const ImportedDataset imported = readYolo(rows.toStdString());
        QCOMPARE(listing(imported), "a none: cat 10 20 20 40,\n");
        QTEST(toQString(partsOf(imported)), "parts");
    }

    void rotatedBoxesComeAsCornersOrWithAnAngle()
    {
        QCOMPARE(partsOf(readYolo("0 .3 .25 .7 .625 .64 .725 .24 .35")), "turned 50x10@36.9;");
        const ImportedDataset angled = readYolo("0 .5 .5 .4 .25 1.5707963");
        QCOMPARE(listing(angled), "a none: cat 40 20 20 40,\n");
        QCOMPARE(partsOf(angled), "turned 40x20@90;");
    }

    void whatOnlyLooksLikeATrackOrAScoreIsNone()
    {
        QCOMPARE(partsOf(readYolo("0 .1 1 .2 .5 .3 .5 .9 1")), "mask 1800;");
        QCOMPARE(partsOf(readYolo("0 20 10 60 10 60 40 20 40", "classes.txt", "cat",
                                  {.coordinates = "pixels"})),
                 "mask 1200;");
        QCOMPARE(partsOf(readYolo("0 .5 .5 .4 .25 0\n0 .5 .5 .4 .25 .7854")),
                 "turned 40x20@0;turned 40x20@45;");
        VERIFY_REFUSED("--rows", readYolo("0 .7 .5 .3 .5 .6 .3"));
    }

    void posesAndPolygonsAreNeverTakenForEachOther()
    {
        int asked = 0;
        for (int seed = 0; seed < 150; ++seed) {
            Random random{seed};
            const std::size_t points = 2 + random.index(8);
            const std::size_t columns =
                std::array{0U, 2U, 3U}.at(static_cast<std::size_t>(seed % 3));
            const std::string rows = randomRows(random, [&](const Box& box) {
                const auto [x, y] = box.centre();
                std::vector<double> numbers =
                    columns > 0 ? std::vector{x, y, box.width, box.height} : std::vector<double>();
                for (std::size_t point = 0; point < points + (columns == 0 ? 1 : 0); ++point) {
                    const double angle =
                        6.28 * static_cast<double>(point) / static_cast<double>(points + 1);
                    const Point way = columns > 0
                                          ? Point{random.uniform(-1, 1), random.uniform(-1, 1)}
                                          : Point{std::cos(angle) * random.uniform(0.5, 1),
                                                  std::sin(angle) * random.uniform(0.5, 1)};
                    numbers.insert(numbers.end(),
                                   {x + way.x * box.width / 2, y + way.y * box.height / 2});
                    if (columns == 3)
                        numbers.push_back(random.chance(0.2) ? 1 : 2);
                }
                return numbers;
            });
            Shape first;
            if (errorOf(
                    [&] { first = readYolo(rows).dataset.images.at(0).annotations.at(0).shape; }))
                ++asked;
            else
                QVERIFY2(first.keypoints().size() == (columns > 0 ? points : 0), rows.c_str());
        }
        QCOMPARE_LE(asked, 3);
    }

    void whatIsTrulyAmbiguousIsAskedAbout()
    {
        const std::string rows = "0 .5 .5 .6 .6 .3 .75 .25 .25";
        VERIFY_REFUSED("--rows", readYolo(rows));
        QCOMPARE(partsOf(readYolo(rows, "classes.txt", "cat", {.rows = "keypoints-xy"})),
                 "1=30,60 2=25,20;");
        VERIFY_CONTAINS(partsOf(readYolo(rows, "classes.txt", "cat", {.rows = "polygons"})),
                        "mask");
        QCOMPARE(listing(readYolo(rows, "classes.txt", "cat", {.rows = "boxes"})),
                 "a none: cat 20 16 60 48,\n");
        VERIFY_REFUSED("boxes with two scores",
                       readYolo("0 .2 .7 .2 .3 .91 .85\n1 .7 .7 .2 .2 .6 .4"));
        VERIFY_REFUSED("a score, or boxes with an angle", readYolo("0 .5 .5 .2 .2 37.5"));
        QCOMPARE(
            partsOf(readYolo("0 .5 .5 .2 .2 37.5", "classes.txt", "cat", {.rows = "oriented"})),
            "turned 20x16@37.5;");
    }

    void aRowThatDoesNotFitTheStatedShapeCostsOnlyItself()
    {
        const ImportedDataset imported = readYolo(
            "0 .2 .5 .2 .5 .1 .25 .3 .75\n0 .7 .5 .2 .5 .1 .25", "data.yaml",
            "names: [cat]\nkpt_shape: [2, 2]\nflip_idx: [1, 0]\nkpt_names: {0: [left, right]}");
        QCOMPARE(partsOf(imported), "left=10,20 right=30,60;");
        QCOMPARE(imported.dataset.classes[0].skeleton.mirrorPairs.size(), 1U);
        VERIFY_CONTAINS(problemsOf(imported), "line 2 has 7 numbers");
    }

    void indicesSurviveImportAndExport_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("list");
        QTest::addColumn<QString>("names");
        QTest::addColumn<QString>("problem");
        QTest::newRow("a blank line") << "classes.txt" << "cat\n\nbird\ndog\n\n"
                                      << "cat bird dog" << "1 blank line";
        QTest::newRow("gaps") << "data.yaml" << "names: {3: dog, 0: cat}" << "cat dog" << "";
        QTest::newRow("no list") << "notes.md" << "" << "0 3" << "named by their numbers";
        QTest::newRow("a name twice")
            << "obj.names" << "cat\nbird\ncat\ndog" << "cat bird dog" << "from index 2 to 0";
        QTest::newRow("double spacing")
            << "classes.txt" << "cat\n\nant\n\nbee\n\ndog" << "cat ant bee dog" << "";
    }

    void indicesSurviveImportAndExport()
    {
        QFETCH(const QString, file);
        QFETCH(const QString, list);
        QFETCH(const QString, problem);
        const Scratch scratch;
        const std::string rows = "3 0.5 0.5 0.2 0.2\n0 0.2 0.2 0.1 0.1\n";
        scratch.writeImage("set/train/a.png");
        scratch.write("set/train/a.txt", rows);
        scratch.write("set/" + file.toStdString(), list.toStdString());
        const ImportedDataset imported = read(scratch / "set");
        QTEST(toQString(join(imported.dataset.classNames(), " ")), "names");
        QCOMPARE(imported.problems.size(), problem.isEmpty() ? 0U : 1U);
        VERIFY_CONTAINS(problemsOf(imported), problem.toStdString());
        writeDataset(imported.dataset, {"yolo"}, scratch / "out", {});
        QCOMPARE(readFile(scratch / "out/labels/train/a.txt"), rows);
        QVERIFY(read(scratch / "out").dataset.classes == imported.dataset.classes);
    }

    void anEmptyFileAloneIsBackground() { QCOMPARE(listing(readYolo("")), "a none:\n"); }

    void aBlankLineThatTheRowsUseIsNoIndex()
    {
        QCOMPARE(listing(readYolo("1 .2 .5 .2 .5", "classes.txt", "cat\n\ndog")),
                 "a none: dog 10 20 20 40,\n");
    }

    void numberedListsOfImagesAreNamedAsSuch()
    {
        VERIFY_CONTAINS(problemsOf(readYolo("0 .2 .5 .2 .5", "train1.txt", "data/a.png")),
                        "train1.txt: this is a list of images, but it was not used for the splits");
    }
};

QTEST_GUILESS_MAIN(YoloTest)
#include "yolo_test.moc"

#include "engine/commands/dataset/check.h"
#include "engine/commands/project/contents.h"
#include "engine/project/project.h"
#include "engine/system/files.h"
#include "tests/support/cli.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

namespace {

std::string keypointsFile(const char* names, const char* points)
{
    return std::format(
        R"({{"categories": [{{"id": 1, "name": "cat", "keypoints": [{}], "skeleton": [[1, 2]]}}], "images": [{{"id": 1, "file_name": "a.jpg"}}],
        "annotations": [{{"image_id": 1, "category_id": 1, "bbox": [10, 20, 20, 40], "keypoints": [{}]}}]}})",
        names, points);
}

const std::string instances = cocoFile(
    R"({"image_id": 1, "category_id": 1, "bbox": [10, 20, 20, 40], "segmentation": [[10, 20, 30, 20, 30, 60]]},
                                          {"image_id": 1, "category_id": 2, "bbox": [50, 10, 10, 10]})");

Dataset datasetIn(const Scratch& scratch)
{
    return openProject(scratch / "p").dataset;
}

} // namespace

class ReimportTest : public QObject {
    Q_OBJECT

private slots:
    void correctedLabelsReplaceOnlyWhenAsked()
    {
        const Scratch scratch;
        scratch.writeImage("set/val/a.jpg");
        scratch.write("set/val/a.xml",
                      vocFile(vocObject("cat", "10", "30") + vocObject("cat", "40", "60") +
                              vocObject("cat", "80", "90")));
        scratch.write("fixed/a.xml",
                      vocFile(vocObject("cat", "10", "30") + vocObject("cat", "42", "60") +
                              vocObject("dog", "1", "5") + vocObject("dog", "70", "75")));
        runCli({"import", scratch / "set", "--project", scratch / "p"});
        const Dataset before = datasetIn(scratch);

        VERIFY_CONTAINS(toText(runCli({"import", scratch / "fixed", "--images", scratch / "set",
                                       "--project", scratch / "p"})
                                   .json),
                        "--existing replace");
        QVERIFY(datasetIn(scratch) == before);
        const Json preview =
            runCli({"import", scratch / "fixed", "--images", scratch / "set", "--project",
                    scratch / "p", "--existing", "replace", "--dry-run"})
                .json;
        QCOMPARE(toText(preview.at("changes")),
                 toText(Json::array({{{"file", before.images[0].file},
                                      {"added", 2},
                                      {"removed", 1},
                                      {"changed", 1}}})));
        QVERIFY(datasetIn(scratch) == before);

        const ImportReport report = importDataset({.source = scratch / "fixed",
                                                   .imagesFolder = scratch / "set",
                                                   .existing = ExistingLabels::Replace},
                                                  scratch / "p", {});
        QCOMPARE(listing(datasetIn(scratch)),
                 "a val: cat 10 20 20 40, cat 42 20 18 40, dog 1 20 4 40, dog 70 20 5 40,\n");
        QVERIFY(!contains(listing(checkProject(scratch / "p", {}, {})), "--existing"));
        QCOMPARE(Database(report.labelsBefore).integer("SELECT count(*) FROM annotations"), 3);
        QVERIFY(Project::open(scratch / "p").apply(report.edit.inverse()));
        QVERIFY(datasetIn(scratch) == before);
    }

    void anExportThatComesBackUnchangedChangesNothing_data()
    {
        QTest::addColumn<QString>("format");
        for (const char* name : {"coco", "cvat", "labelme", "voc", "csv", "yolo"})
            QTest::newRow(name) << name;
    }

    void anExportThatComesBackUnchangedChangesNothing()
    {
        QFETCH(const QString, format);
        const Scratch scratch;
        scratch.writeImage("set/a.jpg");
        scratch.write("set/instances_train.json", instances);
        scratch.write("set/person_keypoints_train.json",
                      keypointsFile(R"("nose", "tail")", "12, 22, 2, 28, 58, 1"));
        importDataset({scratch / "set"}, scratch / "p", {});
        const Dataset before = datasetIn(scratch);
        QCOMPARE(partsOf(before), "mask 400 nose=12,22 tail=28,58?;;");
        exportDataset(scratch / "p", {format.toStdString()}, scratch / "out", {});
        QCOMPARE(importDataset({.source = scratch / "out", .existing = ExistingLabels::Replace},
                               scratch / "p", {})
                     .images,
                 0U);
        QVERIFY(datasetIn(scratch) == before);
    }

    void anyShapeThatComesBackUnchangedStaysAsItIs()
    {
        for (int seed = 0; seed < 10; ++seed) {
            const Scratch scratch;
            Project::openOrCreate(scratch / "p").add(randomDataset(scratch, seed));
            for (const std::string format : {"coco", "cvat", "labelme"}) {
                exportDataset(scratch / "p", {format}, scratch / format, {});
                QCOMPARE(
                    importDataset({.source = scratch / format, .existing = ExistingLabels::Replace},
                                  scratch / "p", {})
                        .images,
                    0U);
            }
        }
    }

    void bareYoloFilesCorrectTheProjectsOwnImagesAndClasses()
    {
        const Scratch scratch;
        scratch.writeImage("far/away/set/a.jpg");
        importDataset({scratch.write("far/away/set/x.json", instances)}, scratch / "p", {});
        scratch.write("my/fixed/a.txt", "0 .21 .5 .2 .5");
        importDataset({.source = scratch / "my/fixed", .existing = ExistingLabels::Replace},
                      scratch / "p", {});
        QCOMPARE(listing(datasetIn(scratch)) + partsOf(datasetIn(scratch)),
                 "a train: cat 11 20 20 40,\nmask 400;");
    }

    void keypointsAndInstancesJoinInEitherOrder()
    {
        for (const bool keypointsFirst : {true, false}) {
            const Scratch scratch;
            scratch.writeImage("set/a.jpg");
            const std::array files{
                scratch.write("set/x.json", instances),
                scratch.write("set/y.json", keypointsFile(R"("nose")", "12, 22, 2"))};
            importDataset({files.at(keypointsFirst ? 1 : 0)}, scratch / "p", {});
            importDataset(
                {.source = files.at(keypointsFirst ? 0 : 1),
                 .existing = keypointsFirst ? ExistingLabels::Keep : ExistingLabels::Replace},
                scratch / "p", {});
            QCOMPARE(partsOf(datasetIn(scratch)), "mask 400 nose=12,22;;");
        }
    }

    void theConvertedCopyOfAnExportIsItsOriginal()
    {
        const Scratch scratch;
        writeFile(scratch / "set/a.jpg",
                  withOrientation(readFile(scratch.writeImage("set/a.jpg")), 6));
        scratch.write("set/a.xml", vocFile());
        importDataset({scratch / "set"}, scratch / "p", {});
        exportDataset(scratch / "p", {"voc"}, scratch / "out", {});
        scratch.write("out/Annotations/a.xml", vocFile(vocObject("cat", "11", "30")));
        importDataset({.source = scratch / "out", .existing = ExistingLabels::Replace},
                      scratch / "p", {});
        QCOMPARE(listing(datasetIn(scratch)), "a train: cat 11 20 19 40,\n");
    }

    void keypointsJoinTheirObjectsAfterwardsAndByName()
    {
        const Scratch scratch;
        scratch.writeImage("set/a.jpg");
        importDataset({scratch.write("set/instances_train.json", instances)}, scratch / "p", {});
        const ImportReport report =
            importDataset({scratch.write("set/person_keypoints_train.json",
                                         keypointsFile(R"("nose", "tail")", "12, 22, 2, 0, 0, 0"))},
                          scratch / "p", {});
        QCOMPARE(listing(report.problems), "");
        QCOMPARE(partsOf(datasetIn(scratch)), "mask 400 nose=12,22;;");

        scratch.writeImage("more/a.jpg", {50, 70});
        importDataset(
            {scratch.write("more/x.json", keypointsFile(R"("ear", "nose")", "1, 2, 2, 3, 4, 2"))},
            scratch / "p", {});
        Dataset dataset = datasetIn(scratch);
        QCOMPARE(join(dataset.classes[0].skeleton.names, " "), "nose tail ear");
        dataset.images.erase(dataset.images.begin());
        QCOMPARE(partsOf(dataset), "nose=3,4 ear=1,2;");
    }

    void imagesWithNoLabelFileBecomeBackgroundOnlyWhenAsked()
    {
        const Scratch scratch;
        for (const char* name : {"a", "bare", "torn"})
            scratch.writeImage(std::format("set/train/{}.jpg", name));
        scratch.write("set/train/a.xml", vocFile());
        scratch.write("set/train/torn.xml", "<annotation><obj");
        VERIFY_CONTAINS(
            toText(runCli({"import", scratch / "set", "--project", scratch / "p"}).json),
            "--unlabelled empty");
        runCli({"import", scratch / "set", "--project", scratch / "p", "--unlabelled", "empty"});
        const std::vector<Image> images = datasetIn(scratch).images;
        QVERIFY(images.at(1).labelled && images[1].annotations.empty() && !images.at(2).labelled);
        QVERIFY(!contains(listing(checkProject(scratch / "p", {}, {})),
                          "bare.jpg: this image has no labels"));

        fs::rename(scratch / "set/train/a.xml", scratch / "set/train/torn.xml");
        runCli({"import", scratch / "set", "--project", scratch / "p", "--unlabelled", "empty",
                "--existing", "replace"});
        QCOMPARE(datasetIn(scratch).images.at(0).annotations.size(), 1U);
    }

    void anotherOrderOfClassesIsReported()
    {
        const Scratch scratch;
        for (const auto& [folder, names] :
             {std::pair<std::string, const char*>{"one", "cat\ndog"}, {"two", "dog\ncat"}}) {
            scratch.writeImage(std::format("{0}/{0}.jpg", folder));
            scratch.write(std::format("{0}/{0}.txt", folder), "0 .5 .5 .2 .2");
            scratch.write(folder + "/classes.txt", names);
        }
        QCOMPARE(listing(importDataset({scratch / "one"}, scratch / "p", {}).problems), "");
        VERIFY_CONTAINS(listing(importDataset({scratch / "two"}, scratch / "p", {}).problems),
                        "'dog' from 0 to 1");
    }

    void aCheckListsEveryProblemOfAnImport()
    {
        const Scratch scratch;
        scratch.writeImage("set/a.jpg");
        scratch.writeImage("set/b.jpg");
        scratch.write("set/c.psd", "");
        scratch.write(
            "set/a.xml",
            vocFile(vocObject("cat", "90", "120") +
                    "<object><name>dog</name></object><object><name>dog</name></object>"));
        const std::vector<Problem> imported =
            importDataset({scratch / "set"}, scratch / "p", {}).problems;
        std::vector<Problem> checked = checkProject(scratch / "p", {}, {});
        std::erase_if(checked,
                      [](const Problem& one) { return one.kind > Problem::Kind::UnlabelledImage; });
        QCOMPARE(imported.size(), 5U);
        QCOMPARE(listing(checked), listing(imported));
        const Problem& clipped =
            *std::ranges::find(checked, Problem::Kind::RepairedObject, &Problem::kind);
        QVERIFY(clipped.image == scratch / "set/a.jpg" && clipped.place == Box({90, 20, 10, 40}));
    }
};

QTEST_GUILESS_MAIN(ReimportTest)
#include "reimport_test.moc"

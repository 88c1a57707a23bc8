#include "engine/commands/dataset/check.h"
#include "engine/commands/dataset/image_files.h"
#include "engine/commands/project/contents.h"
#include "engine/core/random.h"
#include "engine/dataset/health.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"
#include "engine/imaging/sample_images.h"
#include "engine/project/project.h"
#include "engine/project/run_folder.h"
#include "engine/system/files.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

#include <opencv2/core.hpp>
#include <rapidcheck/Assertions.h>

#include <set>

using namespace headroom;
using namespace headroom::test;

namespace {

void writeScene(const Scratch& scratch, const std::string& stem, int scene, double scale = 0.25)
{
    const cv::Mat rgb = drawSampleScene(scene).rgb;
    writeImage(scratch.write(stem + ".jpg", ""),
               resized(rgb, scaled(sizeOf(rgb), scale)) * (0.8 + scale / 2));
    scratch.write(stem + ".xml", vocFile());
}

} // namespace

class CheckingTest : public QObject {
    Q_OBJECT

private slots:
    void healthNamesWhatIsWrong()
    {
        const Dataset dataset{{{1, "Red car"}, {2, "red_car"}},
                              {{1,
                                "/a.png",
                                {100, 100},
                                Split::Train,
                                true,
                                std::vector(12, Annotation{1, {0, 0, 1, 9}})}}};
        const auto all = healthOf(dataset, 200, {});
        for (const char* part :
             {"'Red car' has no box in val", "'red_car' has only 0 boxes",
              "'red_car' and 'Red car' may be the same class", "11 boxes lie on top",
              "12 boxes are under 2 px", "12 boxes too small to learn"})
            VERIFY_CONTAINS(listing(all), part);
        QVERIFY(!contains(listing(healthOf(dataset, 400, {})), "too small"));
    }

    void onlyNamesThatAreNearlyOneAreTwins()
    {
        const auto areTwins = [](const char* a, const char* b) {
            return !twinClasses({{{1, a}, {2, b}}}).empty();
        };
        QVERIFY(areTwins("cars", "Car") && areTwins("pedestrian", "pedestran"));
        QVERIFY(!areTwins("cat", "car") && !areTwins("label_0", "label_1") &&
                !areTwins("horse", "house") && !areTwins("defect a", "defect b"));
    }

    void aCheckFindsDuplicatesAndDamage()
    {
        const Scratch scratch;
        for (int scene = 0; scene < 30; ++scene)
            writeScene(scratch, std::format("set/train/{}", scene), scene);
        writeScene(scratch, "set/train/copy", 1);
        writeScene(scratch, "set/val/larger", 2, 0.6);
        importDataset({scratch / "set"}, scratch / "p", {});
        scratch.write("set/train/3.jpg", "no longer a picture");
        fs::remove(scratch / "set/train/4.jpg");
        scratch.writeImage("set/train/5.jpg");

        const std::vector<Problem> problems = checkProject(scratch / "p", {}, {});
        for (const char* part :
             {"copy.jpg: this image is an exact duplicate",
              "larger.jpg: this val image is a near duplicate of the train image",
              "3.jpg: this is not an image", "4.jpg: this image is missing",
              "5.jpg: this image is 100x80 now"})
            VERIFY_CONTAINS(listing(problems), part);
        QCOMPARE(problems.size(), 5U);

        writeFile(scratch / "p/images.cache", "damaged");
        QCOMPARE(listing(checkProject(scratch / "p", {}, {})), listing(problems));
        VERIFY_CONTAINS(listing(checkProject(scratch / "p", {{"size", "32"}}, {})),
                        "under 8 px at size 32");
    }

    void automaticSplitsAreStratifiedAndKeepGroups()
    {
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            std::vector<Image> images(100);
            std::vector<Image*> open;
            for (std::size_t index = 0; index < images.size(); ++index) {
                // Two rare classes, then a common one in groups.
                images[index] = {.file = std::to_string(index),
                                 .annotations = {{index < 9 ? (index < 2 ? 1 : 2) : 3}}};
                open.push_back(&images[index]);
                if (index >= 40)
                    images[index].group = 1 + static_cast<ImageId>(random.index(25));
            }
            RC_ASSERT(cutValSplit(open, seed).moved == 15U);

            std::map<ClassId, int> inVal;
            std::map<ImageId, Split> groups;
            for (const Image& image : images) {
                inVal[image.annotations[0].classId] += image.split == Split::Val ? 1 : 0;
                if (image.group != 0)
                    RC_ASSERT(groups.emplace(image.group, image.split).first->second ==
                              image.split);
            }
            RC_ASSERT(inVal[1] == 1 && inVal[2] >= 1 && inVal[2] <= 3);
        }));
    }

    void nearDuplicatesShareASplit()
    {
        const Scratch scratch;
        for (int scene = 0; scene < 20; ++scene) {
            writeScene(scratch, std::format("first/{}-a", scene), scene);
            writeScene(scratch, std::format("first/{}-b", scene), scene, 0.4);
            writeScene(scratch, std::format("later/{}-c", scene), scene, 0.3);
        }
        const auto valScenes = [&] {
            std::multiset<int> scenes;
            const Dataset dataset = openProject(scratch / "p").dataset;
            for (const Image* image : dataset.labelledImages(Split::Val))
                scenes.insert(std::stoi(toUtf8(image->file.stem())));
            return scenes;
        };
        importDataset({scratch / "first"}, scratch / "p", {});
        importDataset({scratch / "later"}, scratch / "p", {});
        const std::multiset<int> imported = valScenes();
        QCOMPARE(resplitProject(scratch / "p", 5, {}).moved, 9U);
        QCOMPARE_NE(valScenes(), imported);
        for (const std::multiset<int>& scenes : {imported, valScenes()})
            QVERIFY(scenes.size() == 9 && std::set(scenes.begin(), scenes.end()).size() == 3);
    }

    void movedImagesAreRelinkedInProjectAndRuns()
    {
        const Scratch scratch;
        for (const char* stem : {"old/train/a", "old/val/a", "old/val/b"})
            writeScene(scratch, stem, 0);
        importDataset({scratch / "old"}, scratch / "p", {});
        Dataset expected = openProject(scratch / "p").dataset;
        const RunFolder run =
            RunFolder::create(scratch / "p/runs/1", {}, expected, {scratch / "p"});
        fs::rename(scratch / "old", scratch / "new");
        scratch.writeImage("new/val/b.jpg");

        VERIFY_REFUSED("none of the 3 missing pictures",
                       relinkImages(scratch / "p", scratch / "p", {}));
        QCOMPARE(relinkImages(scratch / "p", scratch / "new", {}).missing, 1U);
        expected.images[0].file = scratch / "new/train/a.jpg";
        expected.images[1].file = scratch / "new/val/a.jpg";
        QCOMPARE(openProject(scratch / "p").dataset, expected);
        QCOMPARE(filesOf(run.dataset().images), filesOf(expected.images));
    }
};

QTEST_GUILESS_MAIN(CheckingTest)
#include "checking_test.moc"

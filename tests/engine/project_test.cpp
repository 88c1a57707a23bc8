#include "engine/commands/datasets.h"
#include "engine/core/files.h"
#include "engine/core/random.h"
#include "engine/project/project.h"
#include "tests/support/qt_test.h"

#include <rapidcheck/Assertions.h>

#include <format>

using namespace headroom;
using namespace headroom::test;

namespace {

Image labelledImage(const Path& file, Split split, ClassId classId = 1)
{
    return {.file = file,
            .size = {100, 80},
            .split = split,
            .labelled = true,
            .annotations = {{classId, {1, 2, 3, 4}}}};
}

Annotation randomAnnotation(Random& random)
{
    const auto point = [&] { return Point{random.uniform(0, 50), random.uniform(0, 40)}; };
    Annotation annotation{static_cast<ClassId>(1 + random.index(3)),
                          {point().x, point().y, 1 + point().x / 2, 1 + point().y / 2},
                          random.chance(0.2),
                          random.chance(0.2)};
    if (random.chance(0.3))
        annotation.parts = {{{point(), point(), point()}}, {{point(), 2}}};
    return annotation;
}

/// In split order, with one file name throughout.
Dataset randomDataset(const Scratch& scratch, int seed)
{
    Random random{seed};
    Dataset dataset{{{1, "a: <b>"}, {2, "größe"}, {3, "=1"}}};
    for (const Split split : {Split::Test, Split::Train, Split::Val}) {
        for (std::size_t left = 1 + random.index(3); left > 0; --left) {
            Image image = labelledImage(
                scratch.writeImage(std::format("{}/x.png", dataset.images.size())), split);
            image.id = std::ssize(dataset.images) + 1;
            image.annotations.resize(random.index(4));
            std::ranges::generate(image.annotations, [&] { return randomAnnotation(random); });
            dataset.images.push_back(image);
        }
    }
    return dataset;
}

} // namespace

class ProjectTest : public QObject {
    Q_OBJECT

private slots:
    void storeExportAndImportKeepEverything()
    {
        QVERIFY(holdsForAllSeeds(
            [](int seed) {
                const Scratch scratch;
                Dataset dataset = randomDataset(scratch, seed);
                Project::openOrCreate(scratch / "first").add(dataset, {});
                RC_ASSERT(Project::open(scratch / "first").dataset() == dataset);

                RC_ASSERT(exportDataset(scratch / "first", "coco", scratch / "out", {}).boxes ==
                          dataset.boxCount());
                RC_ASSERT(
                    importDataset({scratch / "out"}, scratch / "second", {}).problems.empty());
                const Dataset returned = Project::open(scratch / "second").dataset();
                for (std::size_t index = 0; index < dataset.images.size(); ++index)
                    dataset.images[index].file = returned.images.at(index).file;
                RC_ASSERT(returned == dataset);
            },
            15));
    }

    void addingMergesClassesAndAddsNothingTwice()
    {
        const Scratch scratch;
        Project project = Project::openOrCreate(scratch.path());
        project.add(
            {{{1, "cat"}}, {labelledImage("/a", Split::Val), {.file = "/b", .size = {100, 80}}}},
            {});
        const Project::Addition added = project.add(
            {{{7, "dog"}, {8, "cat"}},
             {labelledImage("/a", Split::Test, 7), labelledImage("/b", Split::Test, 8)}},
            {});

        QCOMPARE(added.images, 1U);
        QCOMPARE(added.conflicts, std::vector<Path>{"/a"});
        const Dataset dataset = project.dataset();
        QCOMPARE(dataset.classes, std::vector<ObjectClass>({{1, "cat"}, {2, "dog"}}));
        QCOMPARE(dataset.images.size(), 2U);
        QCOMPARE(dataset.images[0].split, Split::Val);
        QCOMPARE(dataset.images[1].annotations.at(0).classId, 1);
    }

    void aFailedAdditionLeavesNothing()
    {
        const Scratch scratch;
        Project project = Project::openOrCreate(scratch.path());
        Dataset dataset{{{1, "cat"}},
                        {labelledImage("/a", Split::Val), labelledImage("/b", Split::Val)}};
        dataset.images[1].size = {};
        QVERIFY(errorOf([&] { project.add(dataset, {}); }));
        QCOMPARE(project.dataset(), Dataset());
    }

    void aMissingValSplitIsCutFromTrain()
    {
        const Scratch scratch;
        Dataset dataset{{{1, "cat"}}};
        for (int index = 0; index < 50; ++index)
            dataset.images.push_back(
                labelledImage(std::format("/{}", index), index < 40 ? Split::Train : Split::Test));
        for (const char* name : {"one", "two"})
            QCOMPARE(Project::openOrCreate(scratch / name).add(dataset, {}).movedToVal, 6U);
        const Dataset stored = Project::open(scratch / "one").dataset();
        QCOMPARE(
            summarise(stored).splits,
            (std::map<Split, std::size_t>{{Split::Train, 34}, {Split::Val, 6}, {Split::Test, 10}}));
        QCOMPARE(Project::open(scratch / "two").dataset(), stored);
    }

    void imagesInsideAProjectMoveWithIt()
    {
        const Scratch scratch;
        Project::openOrCreate(scratch / "old")
            .add({{{1, "cat"}}, {labelledImage(scratch / "old/a.png", Split::Val)}}, {});
        fs::rename(scratch / "old", scratch / "new");
        QCOMPARE(Project::open(scratch / "new").dataset().images.at(0).file, scratch / "new/a.png");
    }

    void whatIsNotOursIsRefusedUntouched()
    {
        const Scratch scratch;
        const Path store = scratch / "project.sqlite";
        const auto refusal = [&] {
            const std::string before = readFile(store);
            const std::string message = refusalOf([&] { Project::open(scratch.path()); });
            return readFile(store) == before ? message : "(the file was changed)";
        };
        VERIFY_REFUSED("no Headroom project here", Project::open(scratch.path()));

        Project::openOrCreate(scratch.path());
        Database(store).run("PRAGMA user_version = 3");
        VERIFY_CONTAINS(refusal(), "a newer Headroom");
        Database(store).run("PRAGMA application_id = 1");
        VERIFY_CONTAINS(refusal(), "not a Headroom project");
        writeFile(store, std::string(4096, 'x'));
        VERIFY_CONTAINS(refusal(), "damaged");
    }

    void exportOverwritesNothingAndLeavesNoHalf()
    {
        const Scratch scratch;
        const Path project = smallProject(scratch, 2, 1);
        VERIFY_REFUSED("new or empty folder",
                       exportDataset(project, "coco", scratch / "images", {}));
        fs::remove(scratch / "images/2.png");
        VERIFY_REFUSED("2.png", exportDataset(project, "coco", scratch / "out", {}));
        QVERIFY(isVacant(scratch / "out"));
    }

    void aCancelledImportCreatesNoProject()
    {
        const Scratch scratch;
        exportDataset(smallProject(scratch, 2, 1), "coco", scratch / "out", {});
        bool readingImages = false;
        const Monitor monitor{
            .progress = [&](const Progress& now) { readingImages = now.total == 3; },
            .stopRequested = [&] { return readingImages; }};
        const auto error =
            errorOf([&] { importDataset({scratch / "out"}, scratch / "new", monitor); });
        QCOMPARE(error.value().kind(), Error::Kind::Cancelled);
        QVERIFY(!fs::exists(scratch / "new"));
    }
};

QTEST_GUILESS_MAIN(ProjectTest)
#include "project_test.moc"

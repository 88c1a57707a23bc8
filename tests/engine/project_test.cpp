#include "engine/commands/project/contents.h"
#include "engine/dataset/image_edits.h"
#include "engine/project/project.h"
#include "engine/system/files.h"
#include "tests/support/imports.h"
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

} // namespace

class ProjectTest : public QObject {
    Q_OBJECT

private slots:
    void theWholeShapeIsStored()
    {
        const Scratch scratch;
        const Skeleton skeleton{{"left eye", "right eye", "nase"}, {{0, 2}, {1, 2}}, {{0, 1}}};
        const Mask bitmap(RunLengths{{4, 3}, {1, 2, 3, 4, 2}}, {{0.5, 0.25}, {1, 2}});
        const std::vector<Annotation> objects{
            {.classId = 1,
             .shape = {{1, 2, 3, 4}, {bitmap, {{{2, 3}, 2}, {}, {{1.5, 3}, 1}}}},
             .id = 2,
             .trackId = 0,
             .attributes = {{"ripe", true}, {"mass", 0.1}, {"lot", std::string("007")}}},
            {.classId = 1,
             .shape = {{5, 5, 9, 9}, {.rotated = RotatedBox{{9.5, 9.5}, 8, 3, -41.25}}},
             .id = 9}};
        const Image image{.file = scratch / "a.png",
                          .size = {20, 20},
                          .labelled = true,
                          .annotations = objects,
                          .suggestions = {{1, objects[0].shape, 0.5}}};
        Project::openOrCreate(scratch / "project")
            .add({{{.id = 1, .name = "a", .skeleton = skeleton}}, {image}});

        const Dataset stored = Project::open(scratch / "project").dataset();
        QVERIFY(stored.classes.at(0).skeleton == skeleton);
        QVERIFY(stored.images.at(0).annotations == objects &&
                stored.images[0].suggestions == image.suggestions);
    }

    void editsOfDifferentObjectsDoNotConflictButNoneIsLostUnseen()
    {
        const Scratch scratch;
        Project project = Project::open(smallProject(scratch, 1, 0));
        const ImageId id = project.dataset().images.at(0).id;
        QVERIFY(project.apply(
            setObjects(project.dataset(), id, {{1, {0, 0, 5, 5}}, {1, {9, 9, 5, 5}}})));
        const Dataset seen = project.dataset();
        const auto moving = [&](std::size_t index, double x) {
            std::vector<Annotation> objects = seen.images[0].annotations;
            objects.at(index).shape.box.x = x;
            return setObjects(seen, id, objects);
        };
        QVERIFY(project.apply(moving(0, 1)) && project.apply(moving(1, 2)) &&
                !project.apply(moving(0, 3)));

        const Dataset moved = project.dataset();
        std::vector<Annotation> more = moved.images[0].annotations;
        QVERIFY(more.at(0).shape.box.x == 1 && more.at(1).shape.box.x == 2);
        more.push_back({1, {20, 20, 5, 5}});
        QVERIFY(project.apply(setObjects(moved, id, more)));
        QVERIFY(!project.apply(removeImages(moved, {&id, 1})) &&
                !project.apply(markEmpty(moved, id)));
    }

    void theStoreKeepsEverything()
    {
        QVERIFY(holdsForAllSeeds(
            [](int seed) {
                const Scratch scratch;
                Dataset dataset = randomDataset(scratch, seed);
                dataset.mapping.levels = Levels{0, 1.0 + seed};
                Project::openOrCreate(scratch / "first").add(dataset);
                RC_ASSERT(Project::open(scratch / "first").dataset() == dataset);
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
        const Merge added = project.add(
            {{{7, "dog"}, {8, "cat"}},
             {labelledImage("/a", Split::Test, 7), labelledImage("/b", Split::Test, 8)}},
            {});

        QCOMPARE(added.images, std::vector<Path>{"/b"});
        QCOMPARE(added.conflicts, std::vector<Path>{"/a"});
        const Dataset dataset = project.dataset();
        QCOMPARE(dataset.classes, std::vector<ObjectClass>({{1, "cat"}})); // No dog came in.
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
        QVERIFY(errorOf([&] { project.add(dataset); }));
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
            QCOMPARE(Project::openOrCreate(scratch / name).add(dataset).valCut.moved, 6U);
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
            .add({{{1, "cat"}}, {labelledImage(scratch / "old/a.png", Split::Val)}});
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
        Database(store).run("PRAGMA user_version = 99");
        VERIFY_CONTAINS(refusal(), "a newer Headroom");
        Database(store).run("PRAGMA application_id = 1");
        VERIFY_CONTAINS(refusal(), "not a Headroom project");
        writeFile(store, std::string(4096, 'x'));
        VERIFY_CONTAINS(refusal(), "damaged");
    }
};

QTEST_GUILESS_MAIN(ProjectTest)
#include "project_test.moc"

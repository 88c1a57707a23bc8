#include "engine/commands/project/editing.h"
#include "engine/core/random.h"
#include "engine/dataset/brushwork.h"
#include "engine/dataset/track_edits.h"
#include "engine/geometry/polygon.h"
#include "engine/imaging/mask_shapes.h"
#include "engine/project/project.h"
#include "tests/ui/driver.h"
#include "ui/widgets/engine_text.h"
#include "ui/widgets/series.h"

#include <QAbstractItemModelTester>
#include <QSignalSpy>

#include <rapidcheck/Assertions.h>

using namespace headroom;
using namespace headroom::test;
using namespace headroom::ui;

namespace {

Shape randomShape(const Box& box, Random& random)
{
    const RunLengths stroke = pixelsOfStroke({box.centre(), {box.right(), box.y}}, 4, {100, 80});
    const Polygon hole = Box{box.x + 2, box.y + 2, 2, 2}.corners();
    const std::array shapes{
        Shape(box),
        Shape::of(
            Mask(std::vector<Polygon>{bridged({box.corners(), {hole.rbegin(), hole.rend()}})})),
        Shape::of(Mask(stroke)),
        Shape::of(Mask(stroke)).transformed({.shift = {1.5, 2}}),
        Shape::stuff(stroke),
        Shape::of(RotatedBox::turning(box, random.uniform(0, 90))),
        Shape(box, {.keypoints = {{box.centre(), 1}, {}, {{box.x, box.y}, 2}}})};
    return shapes.at(random.index(shapes.size()));
}

/// Any of the edits that there are, on any image or class.
Edit randomEdit(const Document& document, Random& random)
{
    const Dataset& dataset = document.dataset();
    const std::string name = std::to_string(random.index(1'000'000));
    if (dataset.classes.size() < 2 || random.chance(0.1))
        return addClass(dataset, document.freeClassId(), name);
    if (dataset.images.empty() || random.chance(0.1))
        return addImages(dataset, document.freeImageId(),
                         {{.file = document.folder() / name, .size = {100, 80}}});

    const Image& image = dataset.images[random.index(dataset.images.size())];
    const std::array ids{image.id};
    const std::size_t label = random.index(dataset.classes.size());
    const ClassId one = dataset.classes[label].id;
    const Box box{random.uniform(0, 50), random.uniform(0, 40), 9.5, 7.25};
    const std::vector<Edit> edits{
        renameClass(dataset, one, name),
        recolourClass(dataset, one, 0x123456),
        deleteClass(dataset, one),
        mergeClasses(dataset, one, dataset.classes[(label + 1) % dataset.classes.size()].id),
        removeImages(dataset, ids),
        assignSplit(dataset, ids, Split::Test),
        setObjects(dataset, image.id,
                   {{one, {box, {.keypoints = {{{1, 2}, 2}}}}, true, true}, {one, box}}),
        setObjects(dataset, image.id, {}),
        setObjects(dataset, image.id,
                   {{one, randomShape(box, random)},
                    {one, randomShape(box, random)},
                    {one, randomShape(box, random)}}),
        setObjects(dataset, image.id,
                   withLabelMapPainted(image.annotations,
                                       pixelsOfStroke({box.centre()}, 30, image.size), one)),
        setSkeleton(dataset, one, {{"a", name}}, {2, -1}),
        carryObjectsOver(dataset, dataset.images.front().id, dataset.images.back().id),
        setSuggestedMasks(dataset, {{image.id,
                                     {{one, Shape::of(Mask(std::vector<Polygon>{box.corners()})),
                                       0.8, "a model", 2}}}}),
        markEmpty(dataset, image.id),
        markReviewed(dataset, ids),
        markNotReviewed(dataset, ids),
        setSuggestions(dataset, {{image.id, {{one, box, 0.9}, {one, box, 0.2}}}}),
        acceptSuggestions(dataset, ids, 0.5),
        image.suggestions.empty() ? Edit()
                                  : decideOn(dataset, {{image.id, {0}}}, Decision::Reject)};
    return edits[random.index(edits.size())];
}

Dataset storedState(const Document& document)
{
    while (!document.isStored())
        QThread::yieldCurrentThread();
    return Project::open(document.folder()).dataset();
}

} // namespace

class DocumentTest : public QObject {
    Q_OBJECT

private slots:
    void theWindowLeavesOutHintsForTheCommandLine()
    {
        QCOMPARE(engineText("Use fp32 (--precision fp32), or resume it (headroom resume)."),
                 "Use fp32, or resume it.");
        QCOMPARE(engineText("cat (--old).jpg: it is 3 (of 4)."),
                 "cat (--old).jpg: it is 3 (of 4).");
    }

    void undoAndRedoRestoreEveryState()
    {
        QVERIFY(holdsForAllSeeds(
            [](int seed) {
                const Scratch scratch;
                Document document;
                ImageListModel images(document);
                const QAbstractItemModelTester tester(&images);
                document.open(openProject(smallProject(scratch, 2, 1)));
                QUndoStack& stack = document.undoStack();
                std::vector<Dataset> states{document.dataset()};
                Random random{seed};
                for (int turn = 0; turn < 50; ++turn) {
                    if (random.chance(0.3)) {
                        stack.setIndex(static_cast<int>(random.index(states.size())));
                        RC_ASSERT(document.dataset() ==
                                  states[static_cast<std::size_t>(stack.index())]);
                    } else if (Edit edit = randomEdit(document, random); !edit.empty()) {
                        states.resize(static_cast<std::size_t>(stack.index()) + 1);
                        document.perform({}, std::move(edit));
                        states.push_back(document.dataset());
                    }
                    RC_ASSERT(storedState(document) == document.dataset());
                    RC_ASSERT(images.rowCount() == std::ssize(document.dataset().images));
                }
            },
            12));
    }

    void aFailedWriteIsShownAndRetried()
    {
        const Scratch scratch;
        Document document;
        document.open(openProject(smallProject(scratch, 2, 1)));
        QSignalSpy failures(&document, &Document::storingFailed);
        Database other(document.folder() / "project.sqlite");
        other.run("ALTER TABLE annotations RENAME TO elsewhere");
        document.perform({}, markEmpty(document.dataset(), 1));
        document.perform({}, markEmpty(document.dataset(), 2));
        AWAIT(!failures.isEmpty());
        QVERIFY(!document.isStored());

        other.run("ALTER TABLE elsewhere RENAME TO annotations");
        QVERIFY(storedState(document) == document.dataset() &&
                document.dataset().images[1].annotations.empty());
    }

    void twoProgramsCannotOverwriteEachOther()
    {
        const Scratch scratch;
        const Path project = smallProject(scratch, 2, 1);
        Document first;
        Document second;
        first.open(openProject(project));
        second.open(openProject(project));
        QSignalSpy problems(&second, &Document::problem);
        first.perform({}, markEmpty(first.dataset(), 1));
        storedState(first);
        second.perform({}, markReviewed(second.dataset(), std::array<ImageId, 1>{1}));
        second.perform({}, markEmpty(second.dataset(), 2));

        AWAIT(problems.size() == 1 && first.dataset() == second.dataset());
        const Dataset stored = storedState(second);
        QVERIFY(stored == first.dataset() && !stored.images[0].reviewed);
        QVERIFY(stored.images[0].annotations.empty() && stored.images[1].annotations.empty());
    }

    void imagesAreFilteredAndSorted()
    {
        const Dataset dataset{{{1, "a"}, {2, "b"}},
                              {{1, "x/Beta.png", {}, Split::Train, true, {{1}, {2}}},
                               {2, "beta/alpha.png", {}, Split::Val, true, {{2}}, true},
                               {.id = 3, .file = "c.png", .suggestions = {{1, {}, 0.95}}},
                               {.id = 4, .file = "d.png", .suggestions = {{1, {}, 0.5}}}}};
        using Ids = std::vector<ImageId>;
        using enum ImageFilter::Order;
        QCOMPARE(ImageFilter{.name = "BET"}.select(dataset), Ids{1});
        QCOMPARE(ImageFilter({.classId = 2, .order = Name}).select(dataset), Ids({2, 1}));
        QCOMPARE(ImageFilter({.split = Split::Val, .state = ImageFilter::State::Reviewed})
                     .select(dataset),
                 Ids{2});
        QCOMPARE(ImageFilter({.leastBoxes = 1, .order = FewestBoxes}).select(dataset), Ids({2, 1}));
        QCOMPARE(ImageFilter({.state = ImageFilter::State::NotLabelled, .order = MostUncertain})
                     .select(dataset),
                 Ids({4, 3}));
    }

    void aThinnedSeriesKeepsItsSpikes()
    {
        Series series({}, {}, Series::Style::Noisy);
        for (int step = 0; step < 100'000; ++step)
            series.append(step, step == 54'321 ? 9 : 1);
        const Series::Points raw = series.thinned(0, 100'000, 200, false);
        QVERIFY(raw.x.size() <= 400 && std::ranges::max(raw.y) == 9);
        QCOMPARE_LT(std::ranges::max(series.thinned(0, 100'000, 200, true).y), 1.1);
        QCOMPARE(series.thinned(10, 20, 200, false).x.size(), 13);
    }
};

QTEST_MAIN(DocumentTest)
#include "document_test.moc"

#include "engine/commands/prediction/suggest.h"
#include "engine/commands/project/editing.h"
#include "engine/core/random.h"
#include "engine/loader/sampler.h"
#include "engine/metrics/review.h"
#include "engine/project/project.h"
#include "tests/support/qt_test.h"

#include <rapidcheck.h>

#include <format>

using namespace headroom;
using namespace headroom::test;

class EditingTest : public QObject {
    Q_OBJECT

private slots:
    void newlyLabelledImagesJoinASplitAndNoOtherMoves()
    {
        Dataset dataset{{{1, "a"}}};
        for (int id = 1; id <= 40; ++id)
            dataset.images.push_back({.id = id});
        for (int id = 1; id <= 40; ++id) {
            const Edit edit = setObjects(dataset, id, {{1, {0, 0, 5, 5}}});
            QCOMPARE(edit.images.size(), 1U);
            apply(edit, dataset);
        }
        QVERIFY(dataset.labelledImages(Split::Val).size() == 6 &&
                dataset.labelledImages(Split::Train).size() == 34);
        QCOMPARE(setObjects(dataset, 4, {{1, {1, 1, 5, 5}}}).images.at(0).after->split,
                 dataset.images[3].split);
    }

    void suggestionsStayApartUntilAccepted()
    {
        Dataset dataset{
            {{1, "a"}},
            {{.id = 1}, {.id = 2, .labelled = true, .annotations = {{1, {0, 0, 10, 10}}}}}};
        const std::vector<Suggestion> found{
            {1, {0, 0, 10, 11}, 0.9}, {1, {20, 0, 5, 5}, 0.2}, {7, {40, 0, 5, 5}, 0.2}};
        apply(setSuggestions(dataset, {{1, found}, {2, found}, {3, found}}), dataset);
        QVERIFY(dataset.images[0].suggestions.size() == 2 && !dataset.images[0].labelled &&
                dataset.images[1].suggestions.size() == 1);
        apply(acceptSuggestions(dataset, std::array<ImageId, 1>{1}, 0.5), dataset);
        QVERIFY(dataset.images[0].labelled && dataset.images[0].suggestions.size() == 1);
        QCOMPARE(dataset.images[0].annotations,
                 std::vector<Annotation>({{.classId = 1, .shape = {0, 0, 10, 11}, .id = 1}}));
    }

    void allOfADenseImagesSuggestionsAreKeptThroughARename()
    {
        Dataset dataset{{{1, "renamed"}}, {{.id = 1}}};
        const SuggestionResults found{
            {"a"}, {{1, std::vector(400, Detection{{0, 0, 5, 5}, 0, 0.5})}}, {{1, "a"}}};
        apply(offerSuggestions(dataset, 2, found), dataset);
        QCOMPARE(dataset.images[0].suggestions.size(), 400U);
    }

    void doubtfulRegionsAreNotTrainedAsBackground()
    {
        Dataset dataset{{{1, "a"}},
                        {{.id = 1,
                          .size = {96, 96},
                          .suggestions = {{1, {0, 0, 10, 10}, 0.9}, {1, {50, 50, 20, 20}, 0.4}}}}};
        const std::array<ImageId, 1> ids{1};
        const auto ignored = [&dataset] {
            return Sampler(dataset, {.size = 96, .flip = 0, .scale = 0, .mosaic = 0})
                .targetAt(0)
                .ignored;
        };
        apply(acceptSuggestions(dataset, ids, 0.7), dataset);
        QCOMPARE(ignored(), std::vector<Box>({{50, 50, 20, 20}}));
        apply(markReviewed(dataset, ids, 0.7), dataset);
        QVERIFY(ignored().empty() && dataset.boxCount() == 1);
    }

    void labellingADroppedObjectFinishesItsImage()
    {
        const Dataset dataset{{{1, "a"}},
                              {{.id = 1, .size = {96, 96}, .ignored = {{10, 10, 20, 20}}}}};
        const auto isUnfinishedWith = [&dataset](const Box& box) {
            return setObjects(dataset, 1, {{1, box}}).images.at(0).after->isUnfinished();
        };
        QVERIFY(isUnfinishedWith({50, 50, 20, 20}) && !isUnfinishedWith({11, 10, 20, 20}));
    }

    void levelsThatAnotherProgramHasSetAreNotOverwritten()
    {
        const Scratch scratch;
        Project project = Project::open(smallProject(scratch, 2, 1));
        QVERIFY(project.apply({.mapping = {PixelMapping(), PixelMapping{Levels{0, 1023}}}}));
        QVERIFY(!project.apply({.mapping = {PixelMapping(), PixelMapping{Levels{0, 4095}}}}));
        QVERIFY(project.dataset().mapping.levels == Levels({0, 1023}));
    }

    void anEditHoldsOnlyTheObjectsThatItTouches()
    {
        Dataset dataset{{{1, "a"}}, {{.id = 1}}};
        apply(setObjects(dataset, 1, std::vector<Annotation>(500, {1, {0, 0, 5, 5}})), dataset);
        const Dataset before = dataset;
        std::vector<Annotation> objects = dataset.images[0].annotations;
        objects[7].shape.box.x = 3;
        objects.pop_back();
        objects.push_back({1, {9, 9, 5, 5}});

        const Edit edit = setObjects(dataset, 1, objects);
        const ImageChange& change = edit.images.at(0);
        QVERIFY(change.before->annotations.empty() && change.after->annotations.empty());
        QVERIFY(change.objects.size() == 3 && change.untouchedObjects == 498);
        apply(edit, dataset);
        const Image& image = dataset.images[0];
        QVERIFY(image.findObject(8)->shape.box.x == 3 && !image.findObject(500) &&
                image.findObject(501));
        apply(edit.inverse(), dataset);
        QVERIFY(dataset == before);
    }

    void changesThatAreJoinedDoWhatTheyDidInTurn()
    {
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            Dataset dataset{{{1, "a"}}, {{.id = 1}}};
            apply(setObjects(dataset, 1, std::vector<Annotation>(5, {1, {0, 0, 5, 5}})), dataset);
            const Image first = dataset.images[0];
            std::optional<ImageChange> joined;
            for (int step = 0; step < 4; ++step) {
                std::vector<Annotation> objects = dataset.images[0].annotations;
                objects[random.index(objects.size())].shape.box.x = random.uniform();
                if (random.chance(0.5))
                    objects.erase(objects.begin() +
                                  static_cast<std::ptrdiff_t>(random.index(objects.size())));
                if (random.chance(0.5))
                    objects.push_back({1, {1, 1, 2, 2}});
                const Edit edit = setObjects(dataset, 1, objects);
                apply(edit, dataset);
                joined ? joined->append(edit.images.at(0)) : void(joined = edit.images.at(0));
            }
            RC_ASSERT(joined->startsFrom(&first) && joined->appliedTo(first) == dataset.images[0]);
        }));
    }

    void classNamesAreCheckedAndIdsNotReused()
    {
        const Scratch scratch;
        const Path project = smallProject(scratch, 2, 1);
        const Dataset dataset = Project::open(project).dataset();
        VERIFY_REFUSED("'nut' already", renameClass(dataset, 1, " nut "));
        VERIFY_REFUSED("needs a name", addClass(dataset, 9, " "));
        VERIFY_REFUSED("into itself", mergeClasses(dataset, 1, 1));
        editProject(project, [](const Dataset& now, FreeIds) { return deleteClass(now, 3); });
        QCOMPARE(
            editProject(project, [](const Dataset& now,
                                    FreeIds free) { return addClass(now, free.forClass, "bolt"); })
                .classes.at(0)
                .id(),
            4);
    }

    void aClassThatAnotherProgramUsesIsNotDeleted()
    {
        const Scratch scratch;
        Project project = Project::open(smallProject(scratch, 2, 1));
        QVERIFY(project.apply(addClass(project.dataset(), 4, "bolt")));
        const Edit deletion = deleteClass(project.dataset(), 4);
        QVERIFY(project.apply(setObjects(project.dataset(), 1, {{4, {0, 0, 5, 5}}})));
        const Dataset before = project.dataset();
        QVERIFY(!project.apply(deletion) && project.dataset() == before);
    }

    void aReviewSortsMistakesIntoKinds()
    {
        const auto at = [](double x) { return Box{x, 0, 10, 10}; };
        const ImageResult image{
            {{at(0), 0, 100}, {at(20), 0, 100}, {at(40), 1, 100}, {at(100), 0, 100, true}},
            {{at(60), 1, 0.95},
             {at(0), 0, 0.9},
             {at(100), 0, 0.8},
             {at(40), 0, 0.55},
             {at(1), 0, 0.52},
             {at(20), 0, 0.1}}};
        const Review review = reviewOf({&image, 1}, {"a", "b"}, boxProtocol, 0.5);
        std::string kinds;
        for (const Mistake& finding : review.mistakes)
            kinds += std::format("{} at {}; ", nameOf(finding.kind), finding.shape.box.x);
        QCOMPARE(kinds,
                 "likely_label_mistake at 60; wrong_class at 40; false_alarm at 1; miss at 20; ");
        QCOMPARE(review.confusion,
                 (std::vector<std::vector<std::size_t>>{{1, 0, 1}, {1, 0, 0}, {1, 1, 0}}));
        QVERIFY(review.curves[0].front().precision == 1 && review.curves[0].back().recall == 1);
        QVERIFY(review.suggested.threshold == 0.07 && review.suggested.precision == 0.4);
    }
};

QTEST_GUILESS_MAIN(EditingTest)
#include "editing_test.moc"

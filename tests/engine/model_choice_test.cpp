#include "engine/catalogue/coco_classes.h"
#include "engine/planning/model_choice.h"
#include "engine/planning/object_sizes.h"
#include "engine/planning/transfer_score.h"
#include "tests/support/qt_test.h"

#include <set>

using namespace headroom;
using namespace headroom::test;

namespace {

/// Square images with square objects on their diagonal. Their files need not exist.
Dataset squares(int imageSide, double objectSide, int objects = 1, int images = 200)
{
    Image image{.size = {imageSide, imageSide}, .split = Split::Train, .labelled = true};
    for (int index = 0; index < objects; ++index)
        image.annotations.push_back({1, {1.0 * index, 1.0 * index, objectSide, objectSide}});
    return {{{1, "a"}}, std::vector(static_cast<std::size_t>(images), image)};
}

/// A machine on which everything fits and downloads, unless it is listed.
struct Circumstances {
    std::map<std::string, double> scores; ///< The weights of any other model do not load.
    std::set<std::string> tooLarge;
    std::set<std::string> notDownloadable;
    std::vector<std::string> lookedAt;

    ModelChoice choose(const Dataset& dataset, const Settings& settings = {})
    {
        return chooseModel(
            dataset, settings,
            {[this](const CatalogueEntry& model) { return !tooLarge.contains(model.name); },
             [this](const CatalogueEntry& model) { return !notDownloadable.contains(model.name); },
             [this](const CatalogueEntry& model) {
                 lookedAt.push_back(model.name);
                 return scores.contains(model.name) ? std::optional(scores.at(model.name))
                                                    : std::nullopt;
             }});
    }
};

constexpr const char* detr = "detr-resnet-50";
constexpr const char* dense = "fcos-resnet50-c4";
constexpr const char* plain = "fcos-resnet18";

/// Each image has one object, of each class in turn, which is found exactly as the given COCO
/// class.
double scoreOf(const std::vector<std::string>& classes, const std::vector<std::string>& takenFor,
               const Box& found = {10, 10, 50, 50})
{
    Dataset dataset;
    for (const std::string& name : classes)
        dataset.classes.push_back({std::ssize(dataset.classes) + 1, name});
    for (std::size_t index = 0; index < 24; ++index)
        dataset.images.push_back(
            {.size = {100, 100},
             .annotations = {{dataset.classes[index % classes.size()].id, {10, 10, 50, 50}}}});
    std::vector<CocoSighting> sightings;
    for (const Image& image : dataset.images) {
        const std::size_t label =
            indexOfClass(cocoClasses(), takenFor[sightings.size() % takenFor.size()]).value();
        sightings.push_back({&image, {{found, static_cast<int>(label), 0.9}}});
    }
    return transferScore(sightings, dataset);
}

Overrides proposalFor(const Dataset& dataset, const Settings& settings = {})
{
    return proposeView(dataset, settings).value_or(ViewProposal()).change;
}

} // namespace

class ModelChoiceTest : public QObject {
    Q_OBJECT

private slots:
    void aDetectorThatFindsTheObjectsIsTaken()
    {
        const ModelChoice choice = Circumstances{{{detr, 0.8}}}.choose(squares(640, 200));
        QCOMPARE(choice.model, detr);
        VERIFY_CONTAINS(choice.reason, "AP50 0.80");
        QCOMPARE(Circumstances({{detr, 0.1}}).choose(squares(640, 200)).model, dense);
    }

    void fewImagesLowerTheBar()
    {
        Circumstances middling{{{detr, 0.35}}};
        QCOMPARE(middling.choose(squares(640, 200, 1, 20)).model, detr);
        QCOMPARE(middling.choose(squares(640, 200, 1, 400)).model, dense);
    }

    void smallObjectsCrowdsAndSettingsNeedNoLook()
    {
        Circumstances good{{{detr, 0.9}}};
        VERIFY_CONTAINS(good.choose(squares(2560, 60)).reason, "100% of the objects are under");
        VERIFY_CONTAINS(good.choose(squares(640, 100, 60)).reason, "images that have over");
        QCOMPARE(good.choose(squares(640, 200), {.tile = 320}).model, dense);
        for (const Overrides& change :
             {Overrides{{"weights", "none"}}, Overrides{{"learning-rate", "0.002"}}})
            QCOMPARE(good.choose(squares(640, 200), withOverrides({}, change)).model, plain);
        QVERIFY(good.lookedAt.empty());
    }

    void dfineIsTrustedOnlyAsFarAsTheLookBearsOut()
    {
        const Dataset dataset = squares(640, 200);
        QCOMPARE(Circumstances({{detr, 0.8}, {"dfine-s", 0.9}}).choose(dataset).model, "dfine-s");
        QCOMPARE(Circumstances({{detr, 0.8}, {"dfine-s", 0.02}}).choose(dataset).model, detr);
        QCOMPARE(Circumstances({{detr, 0.8}, {"dfine-s", 0.8}}).choose(dataset).model, detr);
        QCOMPARE(Circumstances({{detr, 0.8}, {"dfine-n", 0.9}}).choose(dataset).model, "dfine-n");
    }

    void whatDoesNotFitIsNeitherTriedNorTaken()
    {
        Circumstances tight{{{detr, 0.9}}, {detr, "dfine-s", "dfine-n"}};
        const ModelChoice choice = tight.choose(squares(640, 200));
        QVERIFY(choice.model == dense && tight.lookedAt.empty());
        VERIFY_CONTAINS(choice.reason, "detr-resnet-50 does not fit");
        tight.tooLarge.insert(dense);
        QCOMPARE(tight.choose(squares(640, 200)).model, plain);
        tight.tooLarge.insert(plain);
        QCOMPARE(tight.choose(squares(640, 200)).model, "fcos-nano");
    }

    void offlineItTakesWhatIsThereButNeverRandomWeights()
    {
        Circumstances offline{{{detr, 0.9}}, {}, {plain, "dfine-s", "dfine-n"}};
        QCOMPARE(offline.choose(squares(640, 200)).model, detr);
        offline.notDownloadable.insert({detr, dense});
        QCOMPARE(offline.choose(squares(640, 200)).model, plain);
    }

    void theScoreAsksWhetherClassesCanBeToldApart()
    {
        QCOMPARE(scoreOf({"raccoon"}, {"cat", "bear"}), 1);
        QCOMPARE(scoreOf({"raccoon", "heron"}, {"cat", "bird"}), 1);
        QCOMPARE_LT(scoreOf({"nine", "ten", "jack", "queen"}, {"book"}), 0.3);
        QCOMPARE(scoreOf({"raccoon"}, {"cat"}, {55, 55, 40, 40}), 0);
        // A namesake is taken at its word.
        QCOMPARE(scoreOf({"cat", "dog"}, {"dog", "cat"}), 0);
    }

    void tinyObjectsGetTheFineLevel()
    {
        QVERIFY(wantsFineLevel(squares(640, 6), {}) && !wantsFineLevel(squares(640, 40), {}));
        QVERIFY(!wantsFineLevel(squares(640, 6), {.fineLevel = "off"}));
        QVERIFY(wantsFineLevel(squares(640, 40), {.fineLevel = "on"}));
        QVERIFY(!wantsFineLevel(squares(640, 6), {.model = detr, .fineLevel = "on"}));
    }

    void theViewFollowsTheObjects()
    {
        QCOMPARE(proposalFor(squares(1920, 45)), Overrides({{"size", "1024"}}));
        QCOMPARE(proposalFor(squares(4000, 30)), Overrides({{"tile", "512"}}));
        QCOMPARE(proposalFor(squares(640, 400)), Overrides({{"size", "384"}}));
        QCOMPARE(proposalFor(squares(4000, 900), {.tile = 512}), Overrides({{"tile", "off"}}));
        // Enlarging an image shows nothing new.
        QVERIFY(proposalFor(squares(640, 8)).empty());
        QVERIFY(proposalFor(squares(640, 60)).empty() && proposalFor(squares(640, 8, 0)).empty());
    }
};

QTEST_GUILESS_MAIN(ModelChoiceTest)
#include "model_choice_test.moc"

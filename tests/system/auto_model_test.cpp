#include "engine/catalogue/catalogue.h"
#include "engine/system/files.h"
#include "tests/support/qt_test.h"
#include "tests/support/scenes.h"

using namespace headroom;
using namespace headroom::test;

/// `--model auto` through the real programs. tests/engine/model_choice_test.cpp has its rules.
class AutoModelTest : public QObject {
    Q_OBJECT

    /// With a cache of its own, which it cannot add weights to.
    static Outcome runOffline(const Scratch& scratch, const Words& words)
    {
        return runCli(
            words, {{"HF_HUB_OFFLINE", "1"}, {"HEADROOM_CACHE", pathToQString(scratch / "cache")}});
    }

private slots:
    void planAndTrainAgreeAndTheRunKeepsTheReason()
    {
        const Scratch scratch;
        const Path project = smallProject(scratch);
        const Words settings{"--weights", "none", "--size", "64", "--steps", "1", "--batch", "1"};
        const Json plan = runCli(Words{"plan", project} + settings).json;
        QCOMPARE(plan.at("model"), "fcos-resnet18");
        const Outcome training = runCli(Words{"train", project} + settings);
        QCOMPARE(training.json.at("model"), plan.at("model"));
        VERIFY_CONTAINS(training.errors, plan.at("model_reason").get<std::string>());

        const Json run = runCli({"runs", project}).json.at(0);
        QVERIFY(run.at("model") == plan.at("model") &&
                run.at("model_reason") == plan.at("model_reason"));
    }

    void aRunThatStartsFromAnotherTakesItsModel()
    {
        const Scratch scratch;
        const Path project = smallProject(scratch);
        QCOMPARE(runCli(briefTraining(project, scratch / "first", "1")).status, 0);
        QCOMPARE(runCli({"plan", project, "--weights", scratch / "first"}).json.at("model"),
                 "fcos-nano");
    }

    void weightsThatDoNotLoadArePassedOver()
    {
        const Scratch scratch;
        const Path project = smallProject(scratch);
        const Path file = Hub{.folder = scratch / "cache/weights"}.pathOf(
            catalogueEntry("dfine-n").pretrained.value().file);
        createFolder(file.parent_path());
        writeFile(file, "no weights");
        const Outcome outcome = runOffline(scratch, {"plan", project, "--size", "320"});
        QCOMPARE(outcome.json.at("model"), "fcos-resnet18");
        VERIFY_CONTAINS(outcome.errors, "dfine-n was passed over");
    }

    void raccoonsGetDetrAndPlayingCardsDoNot()
    {
        SKIP_WITHOUT_DATA();
        if (const auto error = errorOf(
                [] { Hub::fromEnvironment().fetch(readyMadeModel().pretrained.value().file, {}); }))
            QSKIP(error->what());
        const auto planOf = [](const char* dataset) {
            const Scratch scratch;
            runCli({"import", realData() / dataset, "--project", scratch.path()});
            return runCli({"plan", scratch.path(), "--size", "320", "--for-card", "2GiB"}).json;
        };
        const Json raccoon = planOf("raccoon");
        QVERIFY(raccoon.at("fits") == true);
        VERIFY_CONTAINS(raccoon.at("model_reason"), "already finds these objects");
        VERIFY_CONTAINS(planOf("cards").at("model_reason"), "do poorly on these images");
    }
};

QTEST_GUILESS_MAIN(AutoModelTest)
#include "auto_model_test.moc"

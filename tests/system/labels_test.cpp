#include "engine/core/random.h"
#include "engine/project/database.h"
#include "engine/system/files.h"
#include "engine/text/text.h"
#include "tests/support/qt_test.h"
#include "tests/support/scenes.h"

#include <opencv2/imgproc.hpp>

#include <set>

using namespace headroom;
using namespace headroom::test;

namespace {

/// Two of each letter, in any colour and size, on a ground of the sample's. They are classes 1
/// and 2.
SampleScene sceneOfLetters(int index, std::string_view letters)
{
    Random random{index};
    SampleScene scene{smallScene(index).rgb * 0.5};
    for (int place = 0; place < 4; ++place) {
        const std::size_t which = random.index(2);
        const std::string letter(1, letters[which]);
        cv::Mat ink = cv::Mat::zeros(scene.rgb.size(), CV_8U);
        cv::putText(ink, letter, {10 + 75 * (place % 2), 45 + 55 * (place / 2)},
                    cv::FONT_HERSHEY_SIMPLEX, random.uniform(1, 1.7), 255,
                    2 + static_cast<int>(random.index(2)));
        scene.rgb.setTo(cv::Scalar(random.uniform(130, 255), random.uniform(130, 255),
                                   random.uniform(130, 255)),
                        ink);
        const cv::Rect2d box = cv::boundingRect(ink);
        scene.annotations.push_back(
            {static_cast<ClassId>(which + 1), {box.x, box.y, box.width, box.height}});
    }
    return scene;
}

/// The first image of a run's frozen labels.
Json firstFrozenImage(const Path& run)
{
    return Json::parse(lines(readText(run / "dataset.jsonl")).at(1));
}

std::set<std::string> namesIn(const Json& list, const char* key)
{
    std::set<std::string> names;
    for (const Json& item : list)
        names.insert(item.at(key).get<std::string>());
    return names;
}

} // namespace

/// Labels must not go wrong unseen, on their way into a run or out of it.
class LabelsTest : public QObject {
    Q_OBJECT

private slots:
    void doubtfulSuggestionsLeaveAnImageUnfinished()
    {
        const Scratch scratch;
        const Path project = scratch / "p";
        runCli({"add-images", project, scratch.writeImage("a.png")});
        runCli({"class", project, "add", "cat"});
        suggestEverywhere(
            project,
            {{1, {0, 0, 20, 20}, 0.9}, {1, {50, 40, 30, 30}, 0.6}, {1, {30, 0, 9, 9}, 0.06}});
        VERIFY_CONTAINS(runCli({"accept", project, "--threshold", "0.7"}).errors,
                        "1 image is unfinished");
        QCOMPARE(runCli({"info", project}).json["unfinished"], 1);
        QCOMPARE(runCli({"export-dataset", project, "--out", scratch / "out"}).json["images"], 0);
        QCOMPARE(runCli(briefTraining(project, scratch / "run", "1")).status, 0);
        QCOMPARE(firstFrozenImage(scratch / "run")["ignored"], Json::parse("[[50, 40, 30, 30]]"));

        runCli({"accept", project, "--threshold", "0.5"});
        Json info = runCli({"info", project}).json;
        QVERIFY(info["unfinished"] == 0 && info["boxes"] == 2);
    }

    void whatAnImportDropsIsNoBackground_data()
    {
        QTest::addColumn<QString>("row");
        QTest::addColumn<QString>("ignored");
        QTest::newRow("unknown class") << "7 0.75 0.75 0.25 0.25" << "[[62.5, 50, 25, 20]]";
        QTest::newRow("no area") << "0 0.75 0.75 0 0" << "[[62.5, 50, 25, 20]]";
        QTest::newRow("no place") << "0 0.75 0.75 0.2" << "[[0, 0, 100, 80]]";
        QTest::newRow("a stray click on an object") << "0 0.25 0.25 0 0" << "null";
        QTest::newRow("a heading") << "class x y width height" << "null";
    }

    void whatAnImportDropsIsNoBackground()
    {
        QFETCH(const QString, row);
        QFETCH(const QString, ignored);
        const Scratch scratch;
        scratch.writeImage("set/a.png");
        scratch.write("set/a.txt", "0 0.25 0.25 0.25 0.25\n" + row.toStdString());
        scratch.write("set/classes.txt", "cat");
        runCli({"import", scratch / "set", "--project", scratch / "p"});
        // Importing again gives the same to an image that an earlier release has stored.
        if (contains(QTest::currentDataTag(), "unknown")) {
            Database(scratch / "p/project.sqlite").run("UPDATE images SET ignored = NULL");
            runCli({"import", scratch / "set", "--project", scratch / "p"});
        }
        QCOMPARE(runCli(briefTraining(scratch / "p", scratch / "run", "1")).status, 0);
        QCOMPARE(firstFrozenImage(scratch / "run")["ignored"], Json::parse(ignored.toStdString()));
    }

    void aNewImageNeverGetsARemovedOnesId()
    {
        const Scratch scratch;
        runCli({"add-images", scratch / "p", scratch.writeImage("a.png")});
        runCli({"remove-images", scratch / "p", "a.png"});
        runCli({"add-images", scratch / "p", scratch.writeImage("b.png")});
        QCOMPARE(Database(scratch / "p/project.sqlite").integer("SELECT id FROM images"), 2);
    }

    void classesThatMirrorEachOtherAreNotFlipped_data()
    {
        QTest::addColumn<QString>("letters");
        QTest::addColumn<bool>("mirror");
        QTest::newRow("b and d") << "bd" << true;
        QTest::newRow("arrows") << "<>" << true;
        QTest::newRow("b and p") << "bp" << false;
        QTest::newRow("k and o") << "ko" << false;
    }

    void classesThatMirrorEachOtherAreNotFlipped()
    {
        QFETCH(const QString, letters);
        const Scratch scratch;
        for (int index = 0; index < 10; ++index)
            writeLabelled(scratch, std::format("set/{}", index),
                          sceneOfLetters(index, letters.toStdString()));
        runCli({"import", scratch / "set", "--project", scratch / "p"});
        const auto losses = [&](const char* run, const Words& more) {
            runCli(briefTraining(scratch / "p", scratch / run, "1") + more);
            return loggedEvents(scratch / run, "step").at(0).at("losses");
        };
        QTEST(losses("default", {}) == losses("unflipped", {"--flip", "0"}), "mirror");
    }

    void aRenamedClassIsFollowed()
    {
        const Scratch scratch;
        const Path project = importScenes(scratch);
        const Path run = scratch / "run";
        runCli(briefTraining(project, run, "60") + Words{"--validate-every", "99"});
        const auto firstLoss = [&](const char* name) {
            runCli(briefTraining(project, scratch / name, "1") + Words{"--weights", run});
            return loggedEvents(scratch / name, "step").at(0).at("loss");
        };
        const Json before = firstLoss("before");
        // One takes the other's name, so names alone would mix them up.
        runCli({"class", project, "rename", "nut", "<b>hex</b> *1*"});
        runCli({"class", project, "rename", "washer", "nut"});
        const std::set<std::string> names{"<b>hex</b> *1*", "nut", "screw"};

        QCOMPARE(firstLoss("after"), before);
        QCOMPARE(namesIn(runCli({"evaluate", run}).json.at("classes"), "name"), names);
        QCOMPARE(namesIn(runCli({"predict", run, scratch / "set/val", "--threshold", "0.01"}).json,
                         "category"),
                 names);
        runCli({"add-images", project, writeLabelled(scratch, "new", smallScene(0))});
        const Outcome suggested = runCli({"suggest", project, run});
        QVERIFY2(suggested.json["images"] == 1 && !contains(suggested.errors, "no class named"),
                 suggested.errors.c_str());

        QCOMPARE(runCli({"export", run, "--out", scratch / "a.onnx"}).status, 0);
        QCOMPARE(
            readJson(scratch / "a-onnx/description.json")["names"].get<std::set<std::string>>(),
            names);
        VERIFY_CONTAINS(readFile(scratch / "a-onnx/README.md"),
                        R"(| &lt;b&gt;hex&lt;/b&gt; \*1\* |)");
    }

    void aMergedClassIsStillSuggested()
    {
        const Scratch scratch;
        const Path project = importScenes(scratch);
        runCli(briefTraining(project, scratch / "run", "60") + Words{"--validate-every", "99"});
        runCli({"add-images", project, writeLabelled(scratch, "new", smallScene(0))});
        const auto suggestions = [&] {
            runCli({"suggest", project, scratch / "run"});
            return Database(project / "project.sqlite")
                .integer("SELECT sum(json_array_length(suggestions)) FROM images");
        };
        const std::int64_t before = suggestions();
        runCli({"class", project, "merge", "nut", "washer"});
        QCOMPARE(runCli({"class", project, "merge", "washer", "screw"}).json["classes"], 1);
        QVERIFY(before > 0 && suggestions() == before);
    }

    void classesThatMirrorEachOtherInColourAloneAreNotFlipped()
    {
        const Scratch scratch;
        for (int index = 0; index < 24; ++index) {
            SampleScene scene{smallScene(index).rgb, {{1 + index % 2, {20, 20, 40, 40}}}};
            scene.rgb(cv::Rect(20, 20, 40, 40)) = cv::Scalar(200, 0, 0);
            scene.rgb(cv::Rect(20 + 20 * (index % 2), 20, 20, 40)) = cv::Scalar(0, 200, 0);
            writeLabelled(scratch, std::format("set/{}", index), scene);
        }
        runCli({"import", scratch / "set", "--project", scratch / "p"});
        VERIFY_CONTAINS(runCli(briefTraining(scratch / "p", scratch / "run", "1")).errors,
                        "not flipped");
    }

    void everyImageGetsItsOwnDrawnCopy()
    {
        const Scratch scratch;
        runCli(briefTraining(importScenes(scratch, 2, 1), scratch / "run", "1"));
        for (const char* name : {"in/a.bmp", "in/a.bmp.png"})
            scratch.writeImage(name);
        QCOMPARE(
            runCli({"predict", scratch / "run", scratch / "in", "--draw", scratch / "out"}).status,
            0);
        QCOMPARE(std::distance(fs::directory_iterator(scratch / "out"), {}), 2);
    }
};

QTEST_GUILESS_MAIN(LabelsTest)
#include "labels_test.moc"

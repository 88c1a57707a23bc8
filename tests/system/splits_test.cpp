#include "engine/imaging/image_file.h"
#include "tests/support/qt_test.h"
#include "tests/support/scenes.h"

#include <opencv2/imgproc.hpp>

#include <set>

using namespace headroom;
using namespace headroom::test;

namespace {

/// What a camera sees that has panned by so many pixels.
SampleScene panned(SampleScene scene, int pixels)
{
    cv::warpAffine(scene.rgb.clone(), scene.rgb, cv::Matx23d(1, 0, pixels, 0, 1, 0),
                   scene.rgb.size(), cv::INTER_NEAREST, cv::BORDER_REPLICATE);
    return scene;
}

/// The splits that the images of each family are in. `familyOf` is given a file's name.
std::map<int, std::set<std::string>> splitsByFamily(const Path& project, const auto& familyOf)
{
    std::map<int, std::set<std::string>> splits;
    for (const auto& [name, split] : splitsOf(project))
        splits[familyOf(name)].insert(split);
    return splits;
}

bool keepsFamiliesAndHasVal(const std::map<int, std::set<std::string>>& splits)
{
    const auto isVal = [](const auto& family) { return family.second.contains("val"); };
    return std::ranges::all_of(splits,
                               [](const auto& family) { return family.second.size() == 1; }) &&
           std::ranges::any_of(splits, isVal) && !std::ranges::all_of(splits, isVal);
}

int leadingNumber(const std::string& name)
{
    return std::stoi(name.substr(name.find_first_of("0123456789")));
}

} // namespace

/// Every way into a split keeps twins, copies and neighbouring frames together.
class SplitsTest : public QObject {
    Q_OBJECT

private slots:
    void framesOfOneSceneShareASplit_data()
    {
        QTest::addColumn<QString>("ending");
        QTest::newRow("the last number") << "";
        QTest::newRow("before a camera's") << "_cam1";
    }

    void framesOfOneSceneShareASplit()
    {
        QFETCH(const QString, ending);
        const Scratch scratch;
        for (int frame = 0; frame < 100; ++frame)
            writeLabelled(scratch, std::format("clip/frame_{:03}{}", frame, ending.toStdString()),
                          panned(smallScene(frame / 5), 3 * (frame % 5)));
        const auto sceneOf = [](const std::string& name) { return leadingNumber(name) / 5; };

        runCli({"add-images", scratch / "labelled", scratch / "clip"});
        runCli({"class", scratch / "labelled", "add", "part"});
        suggestEverywhere(scratch / "labelled", {{1, {5, 5, 20, 20}, 0.9}});
        QCOMPARE(runCli({"accept", scratch / "labelled", "--threshold", "0.5"}).json["images"],
                 100);
        QVERIFY(keepsFamiliesAndHasVal(splitsByFamily(scratch / "labelled", sceneOf)));

        runCli({"import", scratch / "clip", "--project", scratch / "imported"});
        QVERIFY(keepsFamiliesAndHasVal(splitsByFamily(scratch / "imported", sceneOf)));
        runCli({"resplit", scratch / "imported", "--seed", "7"});
        QVERIFY(keepsFamiliesAndHasVal(splitsByFamily(scratch / "imported", sceneOf)));
    }

    void copiesThatAreImportedLaterStayTogether()
    {
        const Scratch scratch;
        const Path project = importScenes(scratch);
        for (const char* copy : {"a", "b", "c"})
            writeLabelled(scratch, std::format("more/new_jpg.rf.{}", copy), smallScene(50));
        runCli({"import", scratch / "more", "--project", project});
        QCOMPARE(runCli({"info", project}).json.at("splits").at("train"), 15);
    }

    void copiesAcrossADatasetsOwnSplitsAreNamed()
    {
        const Scratch scratch;
        writeLabelled(scratch, "set/train/x_jpg.rf.a", smallScene(0));
        writeLabelled(scratch, "set/valid/x_jpg.rf.b", panned(smallScene(0), 40));
        VERIFY_CONTAINS(runCli({"import", scratch / "set", "--project", scratch / "p"}).errors,
                        "with a copy in train");
        VERIFY_CONTAINS(toText(runCli({"check", scratch / "p"}).json), "so it inflates the scores");
    }

    void copiesAcrossADatasetsOwnSplitsAreNotScored()
    {
        const Scratch scratch;
        SampleScene mirrored = smallScene(0);
        cv::flip(mirrored.rgb, mirrored.rgb, 1);
        writeLabelled(scratch, "set/val/mirrored", mirrored, ".jpg");
        const Path project = importScenes(scratch);
        QCOMPARE(splitsOf(project).at("mirrored.jpg"), "val");

        VERIFY_CONTAINS(runCli(briefTraining(project, scratch / "run")).errors,
                        "leave out 1 image");
        const Json scored = runCli({"evaluate", scratch / "run"}).json;
        QCOMPARE(scored.at("images"), 3);
        VERIFY_CONTAINS(toText(scored.at("left_out")), "mirrored.jpg");
    }

    void aSplitOfMostlyTwinsIsScoredWhole()
    {
        const Scratch scratch;
        writeLabelled(scratch, "set/val/a", smallScene(0), ".jpg");
        writeLabelled(scratch, "set/val/b", smallScene(1), ".jpg");
        const Path project = importScenes(scratch, 12, 1);
        VERIFY_CONTAINS(runCli(briefTraining(project, scratch / "run")).errors,
                        "Most val images look like train images");
        QCOMPARE(runCli({"evaluate", scratch / "run"}).json.at("images"), 3);
    }

    void whatIsAcceptedUnseenStaysOutOfVal()
    {
        const Scratch scratch;
        const Path project = importScenes(scratch, 12, 1);
        for (int index = 0; index < 10; ++index)
            writeLabelled(scratch, std::format("more/{}x", index), smallScene(50 + index));
        runCli({"add-images", project, scratch / "more"});
        suggestEverywhere(project, {{1, {5, 5, 20, 20}, 0.9}});
        runCli({"accept", project, "--threshold", "0.5"});
        QCOMPARE(runCli({"info", project}).json.at("splits"),
                 Json({{"train", 22}, {"val", 1}, {"test", 0}}));
    }

    void oneLongShotIsPartedInFewPlaces()
    {
        const Scratch scratch;
        cv::Mat strip = smallScene(0).rgb;
        for (int scene = 1; scene < 5; ++scene)
            cv::hconcat(strip.clone(), smallScene(scene).rgb, strip);
        for (int frame = 0; frame < 100; ++frame)
            writeLabelled(scratch, std::format("clip/frame_{:03}", frame),
                          {strip(cv::Rect(4 * frame, 0, 160, strip.rows)), {{1, {5, 5, 20, 20}}}});
        runCli({"import", scratch / "clip", "--project", scratch / "p"});

        int cuts = 0;
        for (std::string before; const auto& [name, split] : splitsOf(scratch / "p"))
            cuts += std::exchange(before, split) != split ? 1 : 0;
        QVERIFY2(cuts >= 2 && cuts <= 7, std::to_string(cuts).c_str());
    }

    void mirroredAndTurnedCopiesShareASplit_data()
    {
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<int>("panning");
        QTest::newRow("known by their pixels") << "{0}-{1}{1}x" << 0;
        QTest::newRow("known by Roboflow's names") << "photo{0}_jpg.rf.{1}f3a9c" << 25;
    }

    void mirroredAndTurnedCopiesShareASplit()
    {
        QFETCH(const QString, pattern);
        QFETCH(const int, panning);
        const Scratch scratch;
        for (int photo = 0; photo < 40; ++photo) {
            for (const char copy : {'a', 'b', 'c'}) {
                SampleScene scene{panned(smallScene(photo), panning * (copy - 'a')).rgb,
                                  {{1, {5, 5, 20, 20}}}};
                if (copy == 'b')
                    cv::flip(scene.rgb, scene.rgb, 1);
                if (copy == 'c')
                    cv::rotate(scene.rgb.clone(), scene.rgb, cv::ROTATE_90_CLOCKWISE);
                writeLabelled(scratch,
                              "set/train/" + std::vformat(pattern.toStdString(),
                                                          std::make_format_args(photo, copy)),
                              scene, ".jpg");
            }
        }
        runCli({"import", scratch / "set", "--project", scratch / "p"});
        QVERIFY(keepsFamiliesAndHasVal(splitsByFamily(scratch / "p", leadingNumber)));

        QCOMPARE(
            runCli({"set-split", scratch / "p", "test", splitsOf(scratch / "p").begin()->first})
                .json["images"],
            3);
        QVERIFY(keepsFamiliesAndHasVal(splitsByFamily(scratch / "p", leadingNumber)));
    }
};

QTEST_GUILESS_MAIN(SplitsTest)
#include "splits_test.moc"

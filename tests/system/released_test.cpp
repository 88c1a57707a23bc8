#include "engine/project/database.h"
#include "engine/project/project.h"
#include "engine/project/run_folder.h"
#include "engine/system/files.h"
#include "engine/text/text.h"
#include "engine/weights/safetensors.h"
#include "tests/support/cli.h"
#include "tests/support/qt_test.h"

#include <numeric>

using namespace headroom;
using namespace headroom::test;

namespace {

Path released()
{
    return pathFromUtf8(HEADROOM_SOURCE) / "tests/system/released";
}

/// The repository holds no weights, so a checkpoint is kept as its metadata and filled in here.
void restoreCheckpoint(const Json& metadata, const Path& checkpoint)
{
    const Json header = readJson(released() / "3/tensors.json");
    std::map<std::string, TensorLayout> layouts;
    for (const auto& [name, shape] : header.at("weights").items()) {
        const TensorLayout layout{"F32", shape.get<std::vector<std::int64_t>>()};
        layouts["weights." + name] = layout;
        for (const Json& prefix :
             name.starts_with("pixel_") ? Json::array() : header.at("per_parameter"))
            layouts[prefix.get<std::string>() + name] = layout;
    }
    std::vector<float> values;
    writeSafetensors(checkpoint, layouts, metadata.get<Metadata>(), [&](const std::string& name) {
        const std::vector<std::int64_t>& shape = layouts.at(name).shape;
        values.assign(
            std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()), 0.01F);
        return std::span(reinterpret_cast<const char*>(values.data()),
                         values.size() * sizeof(float));
    });
}

void restoreProject(const char* version, const Scratch& project)
{
    fs::copy(released() / version, project.path(), fs::copy_options::recursive);
    for (const char* name : {"a.png", "b.png", "c.png"})
        project.writeImage(name);
    Database store(project / "project.sqlite");
    for (const std::string& statement : split(readText(project / "project.sql"), ";"))
        store.run(statement);
}

/// Returns its run.
Path restoreVersion3(const Scratch& project)
{
    restoreProject("3", project);
    Path run = project / "runs/run-1";
    const Json checkpoints = readJson(project / "checkpoints.json");
    for (const auto& [name, metadata] : checkpoints.items())
        restoreCheckpoint(metadata, run / (name + ".safetensors"));
    return run;
}

} // namespace

/// What earlier releases stored must open for ever. The files under `released` never change.
class ReleasedTest : public QObject {
    Q_OBJECT

private slots:
    void aProjectOfVersion3AndItsStoppedRunOpen()
    {
        const Scratch project;
        const Path run = restoreVersion3(project);

        const Dataset dataset = Project::open(project.path()).dataset();
        QCOMPARE(dataset.classes, std::vector<ObjectClass>({{1, "cat"}, {2, "dog", 0xFF8000U}}));
        QVERIFY(dataset.mapping.levels == Levels({0, 4095}) && dataset.boxCount() == 4);
        QVERIFY(dataset.images.at(0).annotations.at(0).shape.keypoints().size() == 1 &&
                dataset.images[0].annotations.at(1).crowd &&
                dataset.images.at(1).annotations.at(1).difficult);
        for (const Image& image : dataset.images) {
            for (ObjectId id = 0; const Annotation& object : image.annotations)
                QCOMPARE(object.id, ++id);
        }
        QVERIFY(RunFolder::open(run).dataset().images.at(0).annotations ==
                dataset.images[0].annotations);
        QCOMPARE(dataset.images.at(2).suggestions,
                 std::vector<Suggestion>({{2, {1, 2, 30, 40}, 0.5}}));
        QCOMPARE(Project::open(project.path()).importProblems().size(), 3U);

        QCOMPARE(runCli({"runs", project.path()}).json.at(0).at("status"), "stopped");
        QCOMPARE(runCli({"predict", run, project / "a.png"}).status, 0);
        const Outcome resumed = runCli({"resume", run});
        QVERIFY2(resumed.status == 0 && resumed.json["steps"] == 12, resumed.errors.c_str());
        const Json start = loggedEvents(run, "start").back();
        QVERIFY(start["step"] == 4 && start["micro_batch"] == 1);
    }

    void aRunOfVersion3TakesNoNamesFromAProjectWithOtherIds()
    {
        const Scratch project;
        const Path run = restoreVersion3(project);
        Database store(project / "project.sqlite");
        store.run("UPDATE annotations SET class_id = 3 - class_id");
        store.run("UPDATE classes SET name = iif(id = 1, 'Dog', 'Cat')");
        QCOMPARE(runCli({"evaluate", run}).json.at("classes").at(0).at("name"), "cat");
    }

    void aRunOfVersion3FollowsItsProjectAndHandsOnWhatItLearnt()
    {
        const Scratch project;
        const Path run = restoreVersion3(project);
        QCOMPARE(runCli({"class", project.path(), "rename", "cat", "lynx"}).status, 0);
        QCOMPARE(runCli({"evaluate", run}).json.at("classes").at(0).at("name"), "lynx");
        QVERIFY(Project::open(project.path()).dataset().images.at(0).fingerprint);
        QCOMPARE(Project::open(project.path()).freeIds().forImage, 5);

        runCli({"set-split", project.path(), "val", "a.png"});
        runCli({"set-split", project.path(), "train", "b.png"});
        VERIFY_CONTAINS(runCli({"train", project.path(), "--model", "fcos-nano", "--size", "64",
                                "--steps", "1", "--weights", run})
                            .errors,
                        "leave out 1 image");
    }
};

QTEST_GUILESS_MAIN(ReleasedTest)
#include "released_test.moc"

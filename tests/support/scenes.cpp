#include "tests/support/scenes.h"

#include "engine/dataset/dataset_json.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"
#include "engine/project/database.h"
#include "engine/system/files.h"

namespace headroom::test {

SampleScene smallScene(int index)
{
    SampleScene scene = drawSampleScene(index);
    const Size size = scaled(sizeOf(scene.rgb), 0.25);
    for (Annotation& annotation : scene.annotations)
        annotation.shape.box = Transform::resizing(sizeOf(scene.rgb), size)(annotation.shape.box);
    scene.rgb = resized(scene.rgb, size);
    return scene;
}

Path writeLabelled(const Scratch& scratch, const std::string& stem, const SampleScene& scene,
                   const char* extension)
{
    const Dataset names{sampleClasses()};
    std::string xml = "<annotation>";
    for (const Annotation& one : scene.annotations)
        xml +=
            std::format("<object><name>{}</name><difficult>{:d}</difficult><bndbox><xmin>{}</xmin>"
                        "<ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object>",
                        names.classWithId(one.classId).name, one.difficult, one.shape.box.x,
                        one.shape.box.y, one.shape.box.right(), one.shape.box.bottom());
    scratch.write(stem + ".xml", xml + "</annotation>");
    Path file = scratch / (stem + extension);
    writeImage(file, scene.rgb);
    return file;
}

Path importScenes(const Scratch& scratch, int trainImages, int valImages)
{
    for (int index = 0; index < trainImages + valImages; ++index)
        writeLabelled(scratch,
                      std::format("set/{}/{}", index < trainImages ? "train" : "val", index),
                      smallScene(index));
    runCli({"import", scratch / "set", "--project", scratch / "project"});
    return scratch / "project";
}

Words briefTraining(const Path& project, const Path& run, const char* steps)
{
    return {"train", project,   "--run", run,       "--model", "fcos-nano", "--size",
            "96",    "--batch", "4",     "--steps", steps,     "--device",  "cpu"};
}

std::map<std::string, std::string> splitsOf(const Path& project)
{
    std::map<std::string, std::string> splits;
    Database store(project / "project.sqlite");
    for (Statement row = store.run("SELECT file, split FROM images"); row.next();)
        splits[toUtf8(pathFromUtf8(row.text(0)).filename())] = row.text(1);
    return splits;
}

void suggestEverywhere(const Path& project, const std::vector<Suggestion>& suggestions)
{
    Database(project / "project.sqlite")
        .prepare("UPDATE images SET suggestions = ?")
        .run({toText(suggestions)});
}

void zeroSomeOf(const Path& file)
{
    std::string bytes = readFile(file);
    std::fill_n(bytes.begin() + std::ssize(bytes) / 2, bytes.size() / 8, '\0');
    writeFile(file, bytes);
}

} // namespace headroom::test

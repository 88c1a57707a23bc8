#include "engine/commands/project/sample_project.h"

#include "engine/commands/dataset/image_files.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/sample_images.h"
#include "engine/options/config_file.h"
#include "engine/project/project.h"
#include "engine/system/files.h"

#include <format>

namespace headroom {
namespace {

Split splitOf(int index)
{
    if (index % 10 == 8)
        return Split::Val;
    return index % 10 == 9 ? Split::Test : Split::Train;
}

} // namespace

Settings sampleSettings()
{
    return {.model = "fcos-nano", .size = 160, .epochs = 12};
}

void createSampleProject(const Path& folder, const Monitor& monitor, int imageCount)
{
    requireVacant(folder);
    createFolder(folder / "images");
    const Path images = fs::canonical(folder) / "images";

    Dataset dataset{sampleClasses()};
    for (int index = 0; index < imageCount; ++index) {
        monitor.advance({"Generating the sample images", index, imageCount});
        const SampleScene scene = drawSampleScene(index);
        const Path file = images / std::format("parts-{:03}.jpg", index + 1);
        writeImage(file, scene.rgb);
        dataset.images.push_back({.file = file,
                                  .size = sizeOf(scene.rgb),
                                  .split = splitOf(index),
                                  .labelled = true,
                                  .annotations = scene.annotations});
    }
    writeFile(folder / "settings.yaml", toYaml(sampleSettings()));
    Project::openOrCreate(folder).add(std::move(dataset));
    identifyImages(folder, monitor);
}

} // namespace headroom

#include "engine/commands/project/editing.h"

#include "engine/formats/source.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/inspector.h"
#include "engine/project/project.h"
#include "engine/system/files.h"
#include "engine/text/phrases.h"

#include <set>

namespace headroom {

void createProject(const Path& folder)
{
    requireVacant(folder);
    Project::openOrCreate(folder);
}

Edit editProject(const Path& project, const std::function<Edit(const Dataset&, FreeIds)>& make)
{
    Project opened = Project::open(project);
    Edit edit = make(opened.dataset(), opened.freeIds());
    if (!opened.apply(edit))
        throw failure("another program has just changed the same labels", project, "try again");
    return edit;
}

FoundImages findImages(const std::vector<Path>& inputs, const Monitor& monitor)
{
    std::vector<Path> files;
    for (const Path& input : inputs) {
        if (fs::is_directory(input)) {
            std::ranges::copy_if(filesBelow(input), std::back_inserter(files), hasImageExtension);
        } else {
            requireFile(input);
            files.push_back(input);
        }
    }
    for (Path& file : files)
        file = fs::weakly_canonical(absolutePath(file));
    ImageInspector inspector;
    inspector.inspect(files, monitor);
    std::vector<Image> images;
    std::vector<Problem> problems;
    for (const Path& file : files) {
        if (const ImageInfo& inspection = inspector.of(file); inspection.failure.empty())
            images.push_back(
                {.file = file, .size = inspection.size, .fingerprint = inspection.print});
        else
            problems.push_back({file, inspection.failure});
    }
    if (images.empty())
        throw problems.empty() ? badInput("there are no images here", inputs.at(0))
                               : badInput(problems[0].message, problems[0].file);
    if (!problems.empty())
        monitor.notice(std::format("Left out {} that cannot be read, such as {}.",
                                   counted(problems.size(), "image"), toUtf8(problems[0].file)));
    const std::optional<Levels> levels = inspector.levelsFor(images);
    return {std::move(images), levels};
}

std::vector<ImageId> imagesAt(const Dataset& dataset, const std::vector<Path>& inputs)
{
    std::set<ImageId> ids;
    for (const Path& input : inputs) {
        const Path place = fs::weakly_canonical(absolutePath(input));
        bool found = false;
        for (const Image& image : dataset.images) {
            if (isInside(image.file, place) || image.file.filename() == input) {
                ids.insert(image.id);
                found = true;
            }
        }
        if (!found)
            throw badInput("the project has no image here", input);
    }
    return {ids.begin(), ids.end()};
}

} // namespace headroom

#include "engine/commands/project/editing.h"

#include "engine/commands/dataset/check.h"
#include "engine/formats/file_kinds.h"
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

FoundImages findImages(const std::vector<Path>& inputs, const PixelMapping& mapping,
                       const Monitor& monitor)
{
    std::vector<Path> files;
    for (const Path& input : inputs) {
        if (fs::is_directory(input)) {
            std::ranges::move(imagesBelow(input, monitor), std::back_inserter(files));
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
            problems.push_back({Problem::Kind::UnusableImage, file, inspection.failure});
    }
    if (images.empty())
        throw problems.empty() ? badInput("there are no images here", inputs.at(0))
                               : badInput(problems[0].message, problems[0].file);
    if (!problems.empty())
        monitor.notice(std::format("Left out {} that cannot be read, such as {}",
                                   counted(problems.size(), "image"), problems[0].describe()));

    Dataset found{
        .mapping = {mapping.levels ? mapping.levels : inspector.levelsFor(images, mapping.bands),
                    mapping.bands}};
    found.images = std::move(images);
    std::vector<Problem> remarks;
    checkPixels(found, inspector, remarks);
    if (!remarks.empty())
        monitor.notice(remarks[0].describe() +
                       (remarks.size() > 1 ? std::format(" The project's list of problems has {} "
                                                         "more on these images (headroom check).",
                                                         remarks.size() - 1)
                                           : ""));
    return {std::move(found.images), found.mapping.levels};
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

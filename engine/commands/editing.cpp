#include "engine/commands/editing.h"

#include "engine/core/phrases.h"
#include "engine/formats/source.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/inspector.h"
#include "engine/project/project.h"
#include "engine/project/run_folder.h"

#include <set>

namespace headroom {
namespace {

/// Copies each image once, and keeps its name unless another has taken that.
class ImageCopier {
public:
    ImageCopier(Path folder, const Monitor& monitor)
        : m_folder(std::move(folder)), m_monitor(monitor)
    {
    }

    void moveInto(Dataset& dataset)
    {
        for (std::int64_t done = 0; Image& image : dataset.images) {
            m_monitor.advance({"Copying images", done++, std::ssize(dataset.images)});
            if (!m_copies.contains(image.file))
                m_copies[image.file] = copy(image.file);
            image.file = m_copies[image.file];
        }
    }

private:
    Path copy(const Path& file) const
    {
        if (!fs::exists(file)) {
            m_monitor.notice(badInput("this image is missing", file, "its labels are kept").what());
            return file;
        }
        Path target = m_folder / file.filename();
        for (int number = 2; fs::exists(target); ++number)
            target = m_folder / std::to_string(number) / file.filename();
        createFolder(target.parent_path());
        fs::copy_file(file, target);
        return target;
    }

    Path m_folder;
    const Monitor& m_monitor;
    std::map<Path, Path> m_copies;
};

void copyProject(const Path& project, Dataset dataset, const Path& target, const Monitor& monitor)
{
    ImageCopier copier(target / "images", monitor);
    copier.moveInto(dataset);
    for (const Path& path : RunFolder::runsOf(project)) {
        const RunFolder run = RunFolder::open(path);
        Dataset frozen = run.dataset();
        copier.moveInto(frozen);
        run.copyTo(target / "runs" / path.filename(), frozen, target);
    }
    // Last, so that a backup which was cut short is no project.
    Edit everything{.levels = {std::nullopt, dataset.levels}};
    for (ObjectClass& objectClass : dataset.classes)
        everything.classes.push_back({std::nullopt, std::move(objectClass)});
    for (Image& image : dataset.images)
        everything.images.push_back({std::nullopt, std::move(image)});
    if (!Project::openOrCreate(target).apply(everything))
        throw failure("another program has written here", target);
}

} // namespace

void createProject(const Path& folder)
{
    requireVacant(folder);
    Project::openOrCreate(folder);
}

Edit editProject(const Path& project, const std::function<Edit(const Dataset&, ClassId)>& make)
{
    Project opened = Project::open(project);
    Edit edit = make(opened.dataset(), opened.lastClassId() + 1);
    if (!opened.apply(edit))
        throw failure("another program has just changed the same labels", project, "try again");
    return edit;
}

Gathered gatherImages(const std::vector<Path>& inputs, const Monitor& monitor)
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
    Inspector inspector;
    inspector.inspect(files, monitor);
    std::vector<Image> images;
    std::vector<Problem> problems;
    for (const Path& file : files) {
        if (const Inspection& inspection = inspector.of(file); inspection.failure.empty())
            images.push_back({.file = file, .size = inspection.size});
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

std::size_t backUpProject(const Path& project, const Path& folder, const Monitor& monitor)
{
    Project opened = Project::open(project);
    Dataset dataset = opened.dataset();
    const std::size_t count = dataset.images.size();
    fillFolder(folder, [&] {
        copyProject(opened.folder(), std::move(dataset), fs::canonical(folder), monitor);
    });
    return count;
}

} // namespace headroom

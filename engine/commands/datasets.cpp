#include "engine/commands/datasets.h"

#include "engine/core/files.h"
#include "engine/core/text.h"
#include "engine/project/project.h"

#include <format>

namespace headroom {

ImportReport importDataset(const ImportRequest& request, const Path& project,
                           const Monitor& monitor)
{
    // A project that cannot be opened should say so before the long read rather than after it.
    if (Project::existsAt(project))
        Project::open(project);

    Imported imported = readDataset(request, monitor);
    monitor.advance({"Storing labels"});
    Project target = Project::openOrCreate(project);
    const Project::Addition added = target.add(std::move(imported.dataset), imported.problems);

    for (const Path& image : added.conflicts)
        imported.problems.push_back(
            {image, "the project has other labels for this image, and keeps them"});
    if (added.movedToVal > 0)
        monitor.notice(std::format("The labels name no val split, so {} set aside for it.",
                                   counted(added.movedToVal, "image was", "images were")));
    if (!added.hasTrainImages)
        monitor.notice(
            "The project has no train images yet: all of these are named as val or test.");
    return {imported.format, added.images, added.boxes, std::move(imported.problems)};
}

bool isProject(const Path& folder)
{
    return Project::existsAt(folder);
}

ProjectContents openProject(const Path& project)
{
    Project opened = Project::open(project);
    return {opened.folder(), opened.dataset(), opened.lastClassId()};
}

DatasetSummary summarise(const Dataset& dataset)
{
    DatasetSummary summary{.images = dataset.images.size(), .boxes = dataset.boxCount()};
    std::map<ClassId, std::size_t> boxes;
    for (const Image& image : dataset.images) {
        summary.unlabelled += image.labelled ? 0 : 1;
        for (const Annotation& annotation : image.annotations)
            ++boxes[annotation.classId];
    }
    for (const ObjectClass& objectClass : dataset.classes)
        summary.classes.push_back({objectClass.name, boxes[objectClass.id]});
    for (const Split split : allSplits)
        summary.splits[split] = dataset.labelledImages(split).size();
    return summary;
}

ExportCounts exportDataset(const Path& project, const std::string& format, const Path& folder,
                           const Monitor& monitor)
{
    if (format != "coco")
        throw badInput(std::format("cannot export the format '{}'", format), {}, "choose coco");
    const Dataset dataset = Project::open(project).dataset();
    if (!isVacant(folder))
        throw badInput("something is here already", folder, "export into a new or empty folder");

    try {
        const ExportCounts counts = exportCoco(dataset, folder, monitor);
        if (const std::size_t left = dataset.images.size() - counts.images; left > 0)
            monitor.notice(std::format("Left out {} not labelled yet.",
                                       counted(left, "image that is", "images that are")));
        return counts;
    } catch (const std::exception&) {
        std::error_code ignored;
        fs::remove_all(folder / "images", ignored);
        fs::remove_all(folder / "annotations", ignored);
        throw;
    }
}

} // namespace headroom

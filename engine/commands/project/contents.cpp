#include "engine/commands/project/contents.h"

#include "engine/project/project.h"
#include "engine/system/files.h"

namespace headroom {

bool isProject(const Path& folder)
{
    return Project::existsAt(folder);
}

ProjectContents openProject(const Path& project)
{
    Project opened = Project::open(project);
    return {opened.folder(), opened.dataset(), opened.freeIds()};
}

DatasetSummary summarise(const Dataset& dataset)
{
    DatasetSummary summary{.images = dataset.images.size(), .boxes = dataset.boxCount()};
    std::map<ClassId, std::size_t> boxes;
    for (const Image& image : dataset.images) {
        summary.unlabelled += image.labelled ? 0 : 1;
        summary.unfinished += image.isUnfinished() ? 1 : 0;
        for (const Annotation& annotation : image.annotations)
            ++boxes[annotation.classId];
    }
    for (const ObjectClass& objectClass : dataset.classes)
        summary.classes.push_back({objectClass.name, boxes[objectClass.id]});
    for (const Split split : allSplits)
        summary.splits[split] = dataset.labelledImages(split).size();
    return summary;
}

ExportReport exportDataset(const Path& project, const ExportOptions& options, const Path& folder,
                           const Monitor& monitor)
{
    const Dataset dataset = Project::open(project).dataset();

    ExportReport report;
    fillFolder(folder, [&] { report = writeDataset(dataset, options, folder, monitor); });
    for (const std::string& remark : report.remarks)
        monitor.notice(remark);
    return report;
}

} // namespace headroom

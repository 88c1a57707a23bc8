#include "engine/formats/writers/writer.h"

#include <yaml-cpp/yaml.h>

#include <set>

namespace headroom {

namespace {

/// Ultralytics needs rows of one kind throughout a dataset.
struct RowKind {
    bool polygons = false;
    std::size_t keypoints = 0;

    static RowKind suiting(const ExportContext& job)
    {
        bool allAreOutlined = true;
        std::set<std::size_t> counts;
        for (const ExportedImage& copy : job.copies) {
            for (const Annotation& annotation : copy.image->annotations) {
                const std::vector<Polygon>& polygons = annotation.shape.mask().polygons();
                // A reader takes the box from the polygon, so the two must agree.
                allAreOutlined = allAreOutlined && polygons.size() == 1 &&
                                 polygons[0].size() >= 3 &&
                                 sameObjects({{.shape = extentOf(polygons)}},
                                             {{.shape = annotation.shape.box}}, 0.01);
                counts.insert(annotation.shape.keypoints().size());
            }
        }
        counts.erase(0);
        return counts.size() == 1 ? RowKind{false, *counts.begin()} : RowKind{allAreOutlined};
    }
};

std::string rowOf(const Annotation& annotation, Size size, RowKind kind)
{
    std::string row;
    const auto add = [&](Point point) {
        row += std::format(" {} {}", spelled(point.x / size.width), spelled(point.y / size.height));
    };
    if (kind.polygons) {
        std::ranges::for_each(annotation.shape.mask().polygons().front(), add);
        return row;
    }
    const Box& box = annotation.shape.box;
    add(box.centre());
    add({box.width, box.height});
    std::vector<Keypoint> keypoints = annotation.shape.keypoints();
    keypoints.resize(kind.keypoints);
    for (const auto& [position, visibility] : keypoints) {
        add(position);
        row += std::format(" {}", visibility);
    }
    return row;
}

std::string descriptionOf(const Dataset& dataset, RowKind kind)
{
    YAML::Emitter yaml;
    yaml << YAML::BeginMap;
    for (const Split split : allSplits) {
        if (!dataset.labelledImages(split).empty())
            yaml << nameOf(split) << "images/" + nameOf(split);
        else if (split == Split::Val) // Ultralytics insists on one.
            yaml << "val" << "images/train";
    }
    if (kind.keypoints > 0)
        yaml << "kpt_shape" << YAML::Flow << std::vector<std::size_t>{kind.keypoints, 3};
    yaml << "names" << YAML::BeginMap;
    for (int label = 0; const ObjectClass& objectClass : dataset.classes)
        yaml << label++ << YAML::DoubleQuoted << objectClass.name;
    yaml << YAML::EndMap << YAML::EndMap;
    return std::string(yaml.c_str()) + '\n';
}

} // namespace

ExportedFeatures writeYolo(const ExportContext& job)
{
    const RowKind kind = RowKind::suiting(job);
    for (const auto& [image, file] : job.copies) {
        std::string rows;
        for (const Annotation& annotation : image->annotations)
            rows += std::format("{}{}\n", job.dataset.labelOf(annotation.classId),
                                rowOf(annotation, image->size, kind));
        writeFile(job.prepare((Path("labels") / nameOf(image->split) / file.stem()) += ".txt"),
                  rows);
    }
    writeFile(job.prepare("data.yaml"), descriptionOf(job.dataset, kind));
    return {.polygons = kind.polygons, .keypoints = kind.keypoints > 0};
}

} // namespace headroom

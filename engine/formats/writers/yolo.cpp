#include "engine/formats/readers/yolo_classes.h"
#include "engine/formats/writers/writer.h"
#include "engine/geometry/polygon.h"
#include "engine/imaging/mask_pixels.h"

#include <yaml-cpp/yaml.h>

#include <numeric>

namespace headroom {
namespace {

/// Ultralytics needs rows of one kind throughout a dataset. This is the kind that keeps the most.
std::string richestTask(const ExportContext& job)
{
    std::array<std::pair<std::size_t, const char*>, 3> counts{
        {{0, "keypoints"}, {0, "oriented"}, {0, "masks"}}};
    for (const ExportedImage& copy : job.copies) {
        for (const Annotation& annotation : copy.image->annotations) {
            counts[0].first += annotation.shape.hasKeypoints() ? 1 : 0;
            counts[1].first += annotation.shape.rotated() ? 1 : 0;
            counts[2].first += annotation.shape.mask().empty() ? 0 : 1;
        }
    }
    const auto [count, task] =
        std::ranges::max(counts, {}, &std::pair<std::size_t, const char*>::first);
    return count > 0 ? task : "boxes";
}

/// The part of the shape's finest outline that lies in the image, all running clockwise but for
/// holes.
std::vector<Polygon> ringsOf(const Shape& shape, Size image)
{
    std::vector<Polygon> rings = shape.mask().bitmap()
                                     ? MaskPatch::of(shape.mask(), image).rings()
                                     : shape.mask().clipped(Box::covering(image)).polygons();
    std::erase_if(rings, [](const Polygon& ring) { return ring.size() < 3; });
    for (Polygon& ring : rings) {
        if (!shape.mask().bitmap() && rings.size() > 1 && signedAreaOf(ring) < 0)
            std::ranges::reverse(ring);
    }
    if (rings.empty())
        rings = {shape.rotated() ? clippedTo(shape.rotated()->corners(), Box::covering(image))
                                 : shape.box.corners()};
    return rings.front().size() < 3 ? std::vector<Polygon>{shape.box.corners()} : rings;
}

bool isInImage(Point point, Size image)
{
    constexpr double rounding = 1e-6;
    return Box{-rounding, -rounding, image.width + 2 * rounding, image.height + 2 * rounding}
        .contains(point);
}

/// Ultralytics discards a whole image for one coordinate outside it.
std::string yoloRowOf(const Shape& shape, Size size, const std::string& task,
                      std::size_t keypointCount)
{
    std::string row;
    const auto add = [&](Point point) {
        row += std::format(" {} {}", spelled(std::clamp(point.x / size.width, 0.0, 1.0)),
                           spelled(std::clamp(point.y / size.height, 0.0, 1.0)));
    };
    if (task == "masks" || task == "oriented") {
        std::ranges::for_each(
            task == "masks" ? bridged(ringsOf(shape, size))
                            : shape.rotated().value_or(RotatedBox::turning(shape.box, 0)).corners(),
            add);
        return row;
    }
    add(shape.box.centre());
    add({shape.box.width, shape.box.height});
    std::vector<Keypoint> keypoints = shape.keypoints();
    keypoints.resize(keypointCount);
    for (const Keypoint& keypoint : keypoints) {
        const auto [position, visibility, score] =
            isInImage(keypoint.position, size) ? keypoint : Keypoint();
        add(position);
        row += std::format(" {}", visibility);
    }
    return row;
}

void noteYoloLosses(ExportContext& job, const std::string& task)
{
    using Part = ExportContext::Part;
    for (const auto& [own, part] : {std::pair{"masks", Part::Mask},
                                    {"oriented", Part::RotatedBox},
                                    {"keypoints", Part::Keypoints}}) {
        if (task != own)
            job.cannotHold({part});
    }
    job.cannotHold({Part::Track, Part::Attributes, Part::Crowd, Part::Difficult});
    const auto lose = [&](const char* ofTask, const char* what, const auto& has) {
        if (task == ofTask)
            job.lose(what, [&has](const Image& image, const Annotation& one) {
                return has(one.shape, image.size);
            });
    };
    lose("masks", "needs a polygon for every object, so it has a rectangle in place",
         [](const Shape& shape, Size) { return shape.mask().empty(); });
    lose("masks", "has one polygon for an object, so lines of no width join the parts and holes",
         [](const Shape& shape, Size size) { return ringsOf(shape, size).size() > 1; });
    lose("masks", "takes a box from its polygon, and so changes the boxes",
         [](const Shape& shape, Size size) {
             return !areWithin(extentOf(ringsOf(shape, size)), shape.box, 0.02);
         });
    lose("oriented", "needs a rotated box for every object, so it has the upright one in place",
         [](const Shape& shape, Size) { return !shape.rotated(); });
    lose("oriented", "takes a box from its corners, and so changes the boxes",
         [](const Shape& shape, Size size) {
             return shape.rotated() &&
                    !areWithin(intersection(shape.rotated()->extent(), Box::covering(size)),
                               shape.box, 0.001);
         });
    lose("oriented", "cannot hold a corner outside the image, and so moves corners",
         [](const Shape& shape, Size size) {
             return shape.rotated() &&
                    !std::ranges::all_of(shape.rotated()->corners(),
                                         [size](Point corner) { return isInImage(corner, size); });
         });
    lose("keypoints", "cannot hold a keypoint outside the image, and so leaves out keypoints",
         [](const Shape& shape, Size size) {
             return std::ranges::any_of(shape.keypoints(), [size](const Keypoint& one) {
                 return one.visibility > 0 && !isInImage(one.position, size);
             });
         });
}

/// There is one "flip_idx" for all classes, so it is left out where they disagree.
void describeKeypoints(const Dataset& dataset, std::size_t count, YAML::Emitter& yaml)
{
    const std::map<ClassId, Skeleton> skeletons = wholeSkeletons(dataset);
    std::map<int, std::vector<std::string>> names;
    std::map<int, std::vector<std::vector<int>>> edges;
    std::set<std::vector<int>> mirrorings;
    const std::vector<int> indices = dataset.classIndices();
    for (const auto& [id, skeleton] : skeletons) {
        if (skeleton.names.empty())
            continue;
        const int index = indices[static_cast<std::size_t>(dataset.labelOf(id))];
        names[index] = skeleton.names;
        for (const auto& [from, to] : skeleton.edges)
            edges[index].push_back({from, to});
        std::vector<int> mirrored(count);
        std::iota(mirrored.begin(), mirrored.end(), 0);
        for (const auto& [one, other] : skeleton.mirrorPairs)
            std::swap(mirrored[static_cast<std::size_t>(one)],
                      mirrored[static_cast<std::size_t>(other)]);
        mirrorings.insert(std::move(mirrored));
    }
    yaml << "kpt_shape" << YAML::Flow << std::vector<std::size_t>{count, 3};
    if (mirrorings.size() == 1 && !std::ranges::is_sorted(*mirrorings.begin()))
        yaml << "flip_idx" << YAML::Flow << *mirrorings.begin();
    yaml << "kpt_names" << YAML::BeginMap;
    for (const auto& [index, own] : names) {
        yaml << index << YAML::Flow << YAML::BeginSeq;
        for (const std::string& name : own)
            yaml << YAML::DoubleQuoted << name;
        yaml << YAML::EndSeq;
    }
    yaml << YAML::EndMap;
    if (!edges.empty())
        yaml << "kpt_edges" << YAML::Flow << edges;
}

std::string descriptionOf(const Dataset& dataset, const std::string& task,
                          std::size_t keypointCount)
{
    YAML::Emitter yaml;
    yaml << YAML::BeginMap;
    for (const Split split : allSplits) {
        if (!dataset.labelledImages(split).empty())
            yaml << nameOf(split) << "images/" + nameOf(split);
        else if (split == Split::Val) // Ultralytics insists on one.
            yaml << "val" << "images/train";
    }
    if (task == "masks" || task == "oriented")
        yaml << "task" << (task == "masks" ? "segment" : "obb");
    if (keypointCount > 0)
        describeKeypoints(dataset, keypointCount, yaml);
    yaml << "names" << YAML::BeginMap;
    for (std::size_t index = 0; const ObjectClass& objectClass : dataset.classes) {
        for (int left = objectClass.gapBefore; left > 0; --left, ++index)
            yaml << index << nameOfUnusedIndex(index);
        yaml << index++ << YAML::DoubleQuoted << objectClass.name;
    }
    yaml << YAML::EndMap << YAML::EndMap;
    return std::string(yaml.c_str()) + '\n';
}

} // namespace

void writeYolo(ExportContext& job)
{
    const std::string task = job.task.empty() ? richestTask(job) : job.task;
    std::size_t keypointCount = 0;
    for (const auto& [id, skeleton] : wholeSkeletons(job.dataset))
        keypointCount = std::max(keypointCount, task == "keypoints" ? skeleton.names.size() : 0);
    const std::vector<int> indices = job.dataset.classIndices();
    for (const auto& [image, file] : job.copies) {
        std::string rows;
        for (const Annotation& annotation : image->annotations)
            rows += std::format(
                "{}{}\n",
                indices[static_cast<std::size_t>(job.dataset.labelOf(annotation.classId))],
                yoloRowOf(annotation.shape, image->size, task, keypointCount));
        writeFile(job.prepare((Path("labels") / nameOf(image->split) / file.stem()) += ".txt"),
                  rows);
    }
    writeFile(job.prepare("data.yaml"), descriptionOf(job.dataset, task, keypointCount));
    noteYoloLosses(job, task);
}

} // namespace headroom

#include "engine/formats/writers/writer.h"

namespace headroom {

Path ExportContext::prepare(const Path& below) const
{
    monitor.advance({"Writing labels"});
    createFolder((folder / below).parent_path());
    return folder / below;
}

void ExportContext::lose(std::string what,
                         const std::function<bool(const Image&, const Annotation&)>& has)
{
    ExportLoss loss{std::move(what)};
    for (const auto& [image, file] : copies) {
        for (std::size_t number = 1; const Annotation& annotation : image->annotations) {
            if (has(*image, annotation))
                loss.objects.push_back({file, number, classOf(annotation).name});
            ++number;
        }
    }
    if (!loss.objects.empty())
        losses.push_back(std::move(loss));
}

void ExportContext::cannotHold(std::initializer_list<Part> parts)
{
    using Test = bool (*)(const Annotation&);
    static const std::map<Part, std::pair<const char*, Test>> all{
        {Part::Mask,
         {"masks and polygons", [](const Annotation& one) { return !one.shape.mask().empty(); }}},
        {Part::RotatedBox,
         {"rotated boxes", [](const Annotation& one) { return one.shape.rotated().has_value(); }}},
        {Part::Keypoints,
         {"keypoints", [](const Annotation& one) { return one.shape.hasKeypoints(); }}},
        {Part::Track, {"track ids", [](const Annotation& one) { return one.trackId.has_value(); }}},
        {Part::Attributes,
         {"attributes", [](const Annotation& one) { return !one.attributes.empty(); }}},
        {Part::Crowd, {"crowd flag", [](const Annotation& one) { return one.crowd; }}},
        {Part::Difficult, {"difficult flag", [](const Annotation& one) { return one.difficult; }}}};
    for (const Part part : parts)
        lose(std::format("cannot hold the {}", all.at(part).first),
             [has = all.at(part).second](const Image&, const Annotation& one) { return has(one); });
}

std::map<ClassId, Skeleton> wholeSkeletons(const Dataset& dataset)
{
    std::map<ClassId, Skeleton> skeletons;
    for (const ObjectClass& objectClass : dataset.classes)
        skeletons[objectClass.id] = objectClass.skeleton;
    for (const Image& image : dataset.images) {
        for (const Annotation& annotation : image.annotations)
            skeletons[annotation.classId].nameUpTo(annotation.shape.keypoints().size());
    }
    return skeletons;
}

std::string spelled(const Attributes::mapped_type& attribute)
{
    return std::visit([](const auto& value) { return std::format("{}", value); }, attribute);
}

} // namespace headroom

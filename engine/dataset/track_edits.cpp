#include "engine/dataset/track_edits.h"

#include "engine/dataset/image_edits.h"
#include "engine/geometry/shape_overlap.h"

#include <charconv>
#include <ranges>

namespace headroom {
namespace {

/// By their numbers.
std::map<std::int64_t, const Image*> framesBefore(const Dataset& dataset, const Image& frame)
{
    std::map<std::int64_t, const Image*> frames;
    const std::int64_t own = frameNumberOf(frame).value_or(0);
    const Path folder = frame.file.parent_path();
    for (const Image& image : dataset.images) {
        const auto number = image.size == frame.size ? frameNumberOf(image) : std::nullopt;
        if (number && *number < own && image.file.parent_path() == folder)
            frames[*number] = &image;
    }
    return frames;
}

const Annotation* findTrack(const Image& frame, std::optional<std::int64_t> track)
{
    const auto found = std::ranges::find(frame.annotations, track, &Annotation::trackId);
    return track && found != frame.annotations.end() ? &*found : nullptr;
}

std::int64_t highestTrackId(const Dataset& dataset)
{
    std::int64_t highest = 0;
    for (const Image& image : dataset.images) {
        for (const Annotation& object : image.annotations)
            highest = std::max(highest, object.trackId.value_or(0));
    }
    return highest;
}

Point mixOf(Point from, Point to, double share)
{
    return {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
}

/// A mask is that of the nearer key frame, stretched to the box in between.
Shape mixOf(const Shape& from, const Shape& to, double share)
{
    const Box box = Box::spanning(mixOf(Point{from.box.x, from.box.y}, {to.box.x, to.box.y}, share),
                                  mixOf(Point{from.box.right(), from.box.bottom()},
                                        {to.box.right(), to.box.bottom()}, share));
    ShapeParts parts = (share < 0.5 ? from : to).fittedTo(box).parts();
    for (std::size_t index = 0; index < std::min(from.keypoints().size(), to.keypoints().size());
         ++index) {
        if (from.keypoints()[index].visibility > 0 && to.keypoints()[index].visibility > 0)
            parts.keypoints[index].position =
                mixOf(from.keypoints()[index].position, to.keypoints()[index].position, share);
    }
    if (!from.rotated() || !to.rotated())
        return {box, std::move(parts)};
    const RotatedBox a = from.rectangle();
    const RotatedBox b = to.rectangle();
    const RotatedBox turned{mixOf(a.centre, b.centre, share), std::lerp(a.width, b.width, share),
                            std::lerp(a.height, b.height, share),
                            a.degrees + share * std::remainder(b.degrees - a.degrees, 180)};
    parts.rotated = turned;
    return {turned.extent(), std::move(parts)};
}

} // namespace

std::optional<std::int64_t> frameNumberOf(const Image& image)
{
    const std::string name = toUtf8(image.file.stem());
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    std::int64_t number = 0;
    if (!name.starts_with("frame") ||
        std::from_chars(name.data() + digits, name.data() + name.size(), number).ec != std::errc())
        return std::nullopt;
    return number;
}

const Image* previousKeyFrameOf(const Dataset& dataset, const Image& frame)
{
    const auto earlier = framesBefore(dataset, frame);
    for (const Image* image : earlier | std::views::values | std::views::reverse) {
        if (!image->annotations.empty())
            return image;
    }
    return nullptr;
}

Edit carryObjectsOver(const Dataset& dataset, ImageId from, ImageId to)
{
    const Image& target = dataset.imageWithId(to);
    std::vector<Annotation> originals = dataset.imageWithId(from).annotations;
    std::vector<Annotation> grown = target.annotations;
    for (std::int64_t track = highestTrackId(dataset); Annotation& object : originals) {
        if (findTrack(target, object.trackId) || (object.shape.isStuff() && target.hasLabelMap()))
            continue;
        if (!object.trackId && !object.shape.isStuff())
            object.trackId = ++track;
        const auto twin = std::ranges::find_if(grown, [&object](const Annotation& other) {
            return !other.trackId && other.classId == object.classId &&
                   overlapOf(other.shape, object.shape) > 0.5;
        });
        if (twin != grown.end())
            twin->trackId = object.trackId;
        else
            grown.emplace_back(object).id = 0;
    }
    return setObjects(dataset, {{from, originals}, {to, grown}});
}

Edit interpolateTracks(const Dataset& dataset, ImageId keyFrame)
{
    const Image& last = dataset.imageWithId(keyFrame);
    const std::map<std::int64_t, const Image*> earlier = framesBefore(dataset, last);
    std::map<ImageId, std::vector<Annotation>> filled;
    for (const Annotation& object : last.annotations) {
        const auto first =
            std::find_if(earlier.rbegin(), earlier.rend(), [&object](const auto& frame) {
                return findTrack(*frame.second, object.trackId);
            });
        if (first == earlier.rend())
            continue;
        const auto length = static_cast<double>(frameNumberOf(last).value_or(0) - first->first);
        for (const auto& [number, frame] : std::ranges::subrange(first.base(), earlier.end())) {
            Annotation between = *findTrack(*first->second, object.trackId);
            between.id = 0;
            between.shape = mixOf(between.shape, object.shape,
                                  static_cast<double>(number - first->first) / length);
            between.shape.box = intersection(between.shape.box, Box::covering(frame->size));
            filled.try_emplace(frame->id, frame->annotations).first->second.push_back(between);
        }
    }
    return setObjects(dataset, filled);
}

} // namespace headroom

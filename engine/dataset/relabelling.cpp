#include "engine/dataset/relabelling.h"

namespace headroom {
namespace {

/// For each of `incoming`, the object of `held` that it is or is a correction of. Null if it is
/// new.
std::vector<const Annotation*> counterpartsOf(const std::vector<Annotation>& incoming,
                                              const std::vector<Annotation>& held,
                                              bool findsCorrections)
{
    std::vector<const Annotation*> counterparts(incoming.size());
    std::vector<bool> isTaken(held.size());
    const auto pairUp = [&](const auto& match) {
        for (std::size_t index = 0; index < incoming.size(); ++index) {
            for (std::size_t other = 0; other < held.size() && !counterparts[index]; ++other) {
                if (!isTaken[other] && match(incoming[index], held[other])) {
                    isTaken[other] = true;
                    counterparts[index] = &held[other];
                }
            }
        }
    };
    pairUp([](const Annotation& a, const Annotation& b) {
        return a.classId == b.classId && areWithin(a.shape.box, b.shape.box, samePlace);
    });
    if (findsCorrections)
        pairUp([](const Annotation& a, const Annotation& b) {
            return intersectionOverUnion(a.shape.box, b.shape.box) > 0.5;
        });
    return counterparts;
}

bool areClose(Point a, Point b)
{
    return std::hypot(a.x - b.x, a.y - b.y) <= samePlace;
}

/// labelImg, for one, cuts every box to whole pixels.
bool isRoundedCopy(const Box& box, const Box& old)
{
    const auto isWhole = [](const Box& one) {
        return std::ranges::all_of(one.corners(), [](Point corner) {
            return areClose(corner, {std::round(corner.x), std::round(corner.y)});
        });
    };
    return areWithin(box, old, isWhole(box) && !isWhole(old) ? 1 - samePlace : samePlace);
}

/// A format may have turned a bitmap into a polygon, or joined several polygons.
bool coverTheSame(const Mask& a, const Mask& b)
{
    if (!a.bitmap() && !b.bitmap() && a.polygons().size() == b.polygons().size())
        return std::ranges::equal(a.polygons(), b.polygons(),
                                  [](const Polygon& one, const Polygon& other) {
                                      return std::ranges::equal(one, other, areClose);
                                  });
    const Box extent = a.extent();
    if (!areWithin(extent, b.extent(), samePlace) || std::abs(a.area() - b.area()) > 0.25)
        return false;
    // A correction would hardly leave the extent, the area and these pixels as they were.
    constexpr int steps = 32;
    for (int row = 0; row < steps; ++row) {
        for (int column = 0; column < steps; ++column) {
            const Point centre{std::floor(extent.x + extent.width * column / steps) + 0.503,
                               std::floor(extent.y + extent.height * row / steps) + 0.501};
            if (a.contains(centre) != b.contains(centre))
                return false;
        }
    }
    return true;
}

bool haveSameKeypoints(std::vector<Keypoint> a, std::vector<Keypoint> b)
{
    a.resize(std::max(a.size(), b.size()));
    b.resize(a.size());
    return std::ranges::equal(a, b, [](const Keypoint& one, const Keypoint& other) {
        return one.visibility == other.visibility &&
               (one.visibility == 0 || areClose(one.position, other.position));
    });
}

} // namespace

void complement(Annotation& object, const Annotation& other)
{
    const Shape& own = object.shape;
    const Shape& more = other.shape;
    if (!more.isPlainBox())
        object.shape = {own.box,
                        {(own.mask().empty() ? more : own).mask(),
                         (own.hasKeypoints() ? own : more).keypoints(),
                         (own.rotated() ? own : more).rotated()}};
    object.trackId = object.trackId ? object.trackId : other.trackId;
    object.attributes.insert(other.attributes.begin(), other.attributes.end());
}

Relabeller::Relabeller(const Dataset& incoming, std::set<ClassId> declared)
    : m_declared(std::move(declared))
{
    for (const Image& image : incoming.images) {
        for (const Annotation& object : image.annotations) {
            m_hasMasks = m_hasMasks || !object.shape.mask().empty();
            m_hasKeypoints = m_hasKeypoints || !object.shape.keypoints().empty();
            m_hasRotatedBoxes = m_hasRotatedBoxes || object.shape.rotated();
            m_hasTracks = m_hasTracks || object.trackId;
            m_hasAttributes = m_hasAttributes || !object.attributes.empty();
            m_hasCrowds = m_hasCrowds || object.crowd;
            m_hasDifficult = m_hasDifficult || object.difficult;
        }
    }
}

Annotation Relabeller::corrected(const Annotation& old, Annotation object) const
{
    const Shape& before = old.shape;
    ShapeParts parts = object.shape.parts();
    // YOLO has a rectangle for each object that lacks the outline that the others have.
    const RotatedBox upright = RotatedBox::turning(object.shape.box, 0);
    const bool isFiller = before.mask().empty() && parts.mask.polygons().size() == 1 &&
                          upright.hasCorners(parts.mask.polygons().front(), samePlace);
    if (!m_hasMasks || isFiller || coverTheSame(parts.mask, before.mask()))
        parts.mask = before.mask();
    if (!m_hasRotatedBoxes || (parts.rotated && before.rotated().value_or(upright).hasCorners(
                                                    parts.rotated->corners(), samePlace)))
        parts.rotated = before.rotated();
    if (object.classId == old.classId &&
        (!m_hasKeypoints || haveSameKeypoints(parts.keypoints, before.keypoints())))
        parts.keypoints = before.keypoints();

    object.id = old.id;
    object.shape = {isRoundedCopy(object.shape.box, before.box) ? before.box : object.shape.box,
                    std::move(parts)};
    object.crowd = m_hasCrowds ? object.crowd : old.crowd;
    object.difficult = m_hasDifficult ? object.difficult : old.difficult;
    object.trackId = m_hasTracks ? object.trackId : old.trackId;
    if (!m_hasAttributes)
        object.attributes = old.attributes;
    return object;
}

Image Relabeller::replaced(const Image& held, const Image& incoming, LabelChange& change) const
{
    Image after = held;
    std::vector<Annotation> open = held.annotations;
    std::erase_if(open, std::bind_front(&Relabeller::isSilentOn, this));
    std::erase_if(after.annotations,
                  [this](const Annotation& object) { return !isSilentOn(object); });
    const std::vector<const Annotation*> counterparts =
        counterpartsOf(incoming.annotations, open, true);
    for (auto counterpart = counterparts.begin(); const Annotation& stated : incoming.annotations) {
        const Annotation* old = *counterpart++;
        Annotation& object = after.annotations.emplace_back(old ? corrected(*old, stated) : stated);
        object.id = old ? old->id : 0;
        change.added += old ? 0 : 1;
        change.changed += old && object != *old ? 1 : 0;
    }
    change.removed = held.annotations.size() + change.added - after.annotations.size();
    numberObjects(after.annotations, held.annotations.empty() ? 0 : held.annotations.back().id);
    after.reviewed = held.reviewed && after.annotations == held.annotations;
    // An export has no place for what an earlier import left out, so unchanged labels leave it
    // open.
    if (after.annotations != held.annotations || (!held.reviewed && !incoming.ignored.empty()))
        after.ignored = incoming.ignored;
    return after;
}

std::optional<Image> Relabeller::complemented(const Image& held, const Image& incoming,
                                              LabelChange& change) const
{
    const std::vector<const Annotation*> counterparts =
        counterpartsOf(incoming.annotations, held.annotations, false);
    const auto matched = std::ssize(counterparts) - std::ranges::count(counterparts, nullptr);
    if (matched + std::ranges::count_if(held.annotations,
                                        std::bind_front(&Relabeller::isSilentOn, this)) <
        std::ssize(held.annotations))
        return std::nullopt;
    // If the project has only the objects of a file of keypoints, those of other classes are
    // welcome.
    const bool holdsKeypointsAlone =
        !m_hasKeypoints && std::ranges::any_of(held.annotations, [](const Annotation& one) {
            return one.shape.hasKeypoints();
        });
    Image after = held;
    for (auto counterpart = counterparts.begin(); const Annotation& stated : incoming.annotations) {
        if (const Annotation* old = *counterpart++) {
            Annotation& object =
                after.annotations[static_cast<std::size_t>(old - held.annotations.data())];
            complement(object, corrected(*old, stated));
            change.changed += object == *old ? 0 : 1;
        } else if (holdsKeypointsAlone && std::ranges::count(held.annotations, stated.classId,
                                                             &Annotation::classId) == 0) {
            after.annotations.emplace_back(stated).id = 0;
            ++change.added;
        } else {
            return std::nullopt;
        }
    }
    numberObjects(after.annotations);
    // An earlier release has not kept where it had to leave an object out.
    if (!held.reviewed && !incoming.ignored.empty())
        after.ignored = incoming.ignored;
    return after;
}

} // namespace headroom

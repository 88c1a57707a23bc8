#pragma once

#include "engine/geometry/polygon.h"
#include "engine/metrics/protocols.h"
#include "engine/tasks/task.h"

namespace headroom {

/// Object detection with upright boxes.
class BoxTask : public Task {
public:
    std::string labelNoun() const override { return "boxes"; }
    bool isTaughtBy(const Shape& label) const override { return !label.isStuff(); }
    Shape targetOf(const Shape& label) const override { return label.box; }
    const Protocol& protocol() const override { return boxProtocol; }
    std::vector<std::string> exportOutputs() const override { return {}; }
};

/// Instance segmentation.
class MaskTask : public Task {
public:
    std::string labelNoun() const override { return "masks"; }
    bool isTaughtBy(const Shape& label) const override
    {
        return !label.mask().empty() && !label.isStuff();
    }
    Shape targetOf(const Shape& label) const override
    {
        return {label.box, {.mask = label.mask()}};
    }
    const Protocol& protocol() const override { return maskProtocol; }
    std::vector<std::string> exportOutputs() const override { return {"masks", "mask_boxes"}; }

    Shape visiblePartOf(const Shape& target, const Box& window) const override
    {
        if (window.encloses(target.box))
            return target;
        Shape visible = target.clipped(window);
        if (isTaughtBy(target))
            visible.box = intersection(visible.box, visible.mask().extent());
        return visible;
    }
};

/// Pose estimation.
class KeypointTask : public Task {
public:
    std::string labelNoun() const override { return "keypoints"; }
    bool isTaughtBy(const Shape& label) const override { return label.hasKeypoints(); }
    Shape targetOf(const Shape& label) const override
    {
        return {label.box, {.keypoints = label.keypoints()}};
    }
    const Protocol& protocol() const override { return keypointProtocol; }
    std::vector<std::string> exportOutputs() const override { return {"keypoints"}; }
};

/// Detection with rotated boxes. Labelling tools save one that is not turned as a plain box, so a
/// plain box counts as that. A target's box is the one around its rotated box.
class OrientedTask : public Task {
public:
    std::string labelNoun() const override { return "rotated boxes or polygons"; }
    bool isTaughtBy(const Shape& label) const override
    {
        return label.rotated() || (!label.mask().empty() && !label.isStuff());
    }
    Shape targetOf(const Shape& label) const override { return Shape::of(label.rectangle()); }
    const Protocol& protocol() const override { return rotatedProtocol; }
    std::vector<std::string> exportOutputs() const override { return {"corners"}; }

    /// It is trimmed along its own axes.
    Shape visiblePartOf(const Shape& target, const Box& window) const override
    {
        const RotatedBox whole = target.rectangle();
        const Polygon visible = clippedTo(whole.corners(), window);
        return visible.empty() ? Shape() : Shape::of(RotatedBox::around(visible, whole.degrees));
    }
};

} // namespace headroom

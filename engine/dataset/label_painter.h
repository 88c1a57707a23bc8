#pragma once

#include "engine/dataset/dataset.h"
#include "engine/geometry/label_map.h"

namespace headroom {

/// What the label after a dataset's last class is called.
inline constexpr const char* backgroundName = "background";

/// Paints an image's labels as a label map.
///
/// What no label covers is ignored if the image has a label map, and is background otherwise. That
/// is the class of that name if there is one, or else the label after the last class. An object
/// without an outline leaves its box ignored, and a small object lies on top of a large one.
class LabelPainter {
public:
    /// `dataset` must outlive it.
    explicit LabelPainter(const Dataset& dataset);

    LabelMap labelMapOf(const Image& image) const;
    /// Changes only the pixels within `window`, which must be ignored ones so far.
    void paint(const Image& image, const Transform& toMap, const Box& window, LabelMap& map) const;

private:
    const Dataset& m_dataset;
    int m_background;
};

} // namespace headroom

#pragma once

#include "engine/core/random.h"
#include "engine/neural/boxes/padded_targets.h"

namespace headroom {

/// The centres of a feature map's cells in reading order, as x and y in cells.
/// [..., H, W] -> [H * W, 2]
Tensor cellCentres(const Tensor& map);

/// A box of each width and height around each point. [P, 2], [A, 2] -> [P * A, 4]
Tensor anchorsAround(const Tensor& points, const Tensor& sizes);

/// A box's offset from an anchor, as in R-CNN: the shift of its centre in anchors, and the
/// logarithms of its width and height in anchors, each times a weight.
struct BoxCoder {
    double centreWeight = 1;
    double sizeWeight = 1;

    /// [..., P, 4], [..., P, 4] -> [..., P, 4]
    Tensor encode(const Tensor& boxes, const Tensor& anchors) const;
    Tensor decode(const Tensor& offsets, const Tensor& anchors) const;
};

/// How boxes that a network starts from relate to each image's objects. All are [N, P].
struct AnchorMatch {
    Tensor iou;     ///< With the object that it overlaps most; 0 if there is none.
    Tensor object;  ///< That object's index, or that of the object for which it is the best anchor.
    Tensor isBest;  ///< No other anchor overlaps some object more.
    Tensor ignored; ///< Its centre is in an ignored region.
};

/// Takes the objects a chunk at a time, so a crowd costs time but no memory. `anchors` is [P, 4],
/// or [N, P, 4] where each image has its own.
AnchorMatch matchAnchors(const Tensor& anchors, const PaddedTargets& truth);

/// The indices of `count` places where `mask`, [P], is set, or of all if there are fewer. Both are
/// on the host.
Tensor sampleIndices(const Tensor& mask, std::int64_t count, Random& random);

/// The widths and heights that cover `sizes` best by IoU, found by k-means (Redmon and Farhadi,
/// 2017), smallest first. [boxes, 2] -> [count, 2]
Tensor clusterSizes(const Tensor& sizes, std::int64_t count);

/// The IoU of boxes that share their centre. [A, 2], [B, 2] -> [A, B]
Tensor sizeIou(const Tensor& a, const Tensor& b);

} // namespace headroom

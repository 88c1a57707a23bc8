#pragma once

#include "engine/metrics/matching.h"

namespace headroom {

/// The IoU of the boxes. A crowd has no outline to agree with, so here and in the next two it is
/// the share of the detection that lies in it.
double boxSimilarity(const Shape& detected, const GroundTruth& truth);
/// The IoU of the masks, in pixels, or that of the boxes if the label has no mask.
double maskSimilarity(const Shape& detected, const GroundTruth& truth);
double rotatedSimilarity(const Shape& detected, const GroundTruth& truth);
/// COCO's object keypoint similarity (OKS). An object of 17 keypoints has the tolerances of COCO's
/// people, and any other has their mean for each.
double keypointSimilarity(const Shape& detected, const GroundTruth& truth);

inline double areaOfBox(const Shape& shape)
{
    return shape.box.area();
}

inline double areaOfShape(const Shape& shape)
{
    return shape.area();
}

inline constexpr Protocol boxProtocol{boxSimilarity, areaOfBox};
inline constexpr Protocol maskProtocol{maskSimilarity, areaOfShape};
inline constexpr Protocol rotatedProtocol{rotatedSimilarity, areaOfShape};
inline constexpr Protocol keypointProtocol{keypointSimilarity, areaOfShape, 20, true};

} // namespace headroom

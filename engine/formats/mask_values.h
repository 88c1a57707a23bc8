#pragma once

#include "engine/formats/mask_pictures.h"
#include "engine/geometry/run_lengths.h"
#include "engine/imaging/to_rgb.h"

#include <map>

// The numbers in pictures of masks, and what they stand for.

namespace headroom {

/// With which VOC outlines its objects.
inline constexpr int vocVoidColour = 0xE0E0C0;

bool hasColour(const Samples& samples);
/// One number for each pixel, with 0 for what is transparent. A colour's is 0xRRGGBB, unless the
/// whole picture is grey.
cv::Mat numbersIn(const Samples& samples);
/// Without soft edges and the outlines of "void", and with the objects in white where it has only
/// black and white.
cv::Mat cleanNumbersIn(const Path& file);
/// By number, without 0.
std::map<int, RunLengths> regionsOf(const cv::Mat& numbers, const Path& file);

enum class MaskValues { Objects, Classes, OneValue };

/// A class may be in many places and absent from many pictures. An object is in one, and its number
/// leaves no gap.
MaskValues meaningOfValues(const std::vector<MaskPicture>& masks);

} // namespace headroom

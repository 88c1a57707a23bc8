#pragma once

#include "engine/formats/readers/yolo_classes.h"

#include <span>

namespace headroom {

/// The numbers of a row after its class.
using YoloRow = std::span<const double>;

/// What the numbers of a dataset's rows mean. A row's length does not tell: six numbers may be a
/// triangle, a box with a keypoint, or a box with a score and a track.
struct YoloRowFormat {
    enum class Kind { Boxes, Polygons, Oriented, Keypoints };
    /// Of a row that has five.
    enum class Fifth { Score, Track, Radians, Degrees };

    Kind kind = Kind::Polygons; ///< Of the rows that have more than five numbers.
    Fifth fifth = Fifth::Score;
    std::size_t keypoints = 0; ///< 0 if each row has as many as fit.
    std::size_t keypointColumns = 3;
    /// Where a longer row has its track id: last, or before a score that is.
    std::optional<std::size_t> trackFromEnd;
    std::string remark; ///< What was concluded, if the user should check it.

    /// Goes by `hint`, one of `yoloRowKinds`, then by what `scheme` states, and then by the values
    /// of all rows, which come file by file. Throws, against `source`, if those leave it open.
    static YoloRowFormat of(const std::vector<std::vector<YoloRow>>& files,
                            const YoloScheme& scheme, const std::string& hint, const Path& source);

    /// In shares of the image's sides, with no class yet. Empty if the row's length does not fit.
    std::optional<ParsedObject> objectIn(YoloRow row) const;
};

} // namespace headroom

#include "engine/formats/readers/yolo_rows.h"

#include "engine/formats/stated_values.h"
#include "engine/geometry/polygon.h"

#include <numbers>

namespace headroom {
namespace {

using Rows = std::vector<YoloRow>;
using RowKind = YoloRowFormat::Kind;

double shareOf(const Rows& rows, const auto& test)
{
    return rows.empty() ? 0
                        : static_cast<double>(std::ranges::count_if(rows, test)) /
                              static_cast<double>(rows.size());
}

/// A few damaged rows must not change what the others mean.
bool nearlyAll(const Rows& rows, const auto& test)
{
    return shareOf(rows, test) >= 0.9;
}

bool isWholeNumber(double number)
{
    return number == std::floor(number) && std::abs(number) < 0x1p53;
}

Box boxIn(YoloRow row)
{
    return boxAround({row[0], row[1]}, row[2], row[3]);
}

bool startsWithBox(YoloRow row)
{
    const Box box = boxIn(row);
    return row[2] > 0 && row[3] > 0 && std::min(box.x, box.y) > -0.06 &&
           std::max(box.right(), box.bottom()) < 1.06;
}

/// Whether its box's size, taken for a point, lies outside that box.
bool hasStraySize(YoloRow row)
{
    return !boxIn(row).contains({row[2], row[3]});
}

Polygon polygonIn(YoloRow row)
{
    Polygon polygon;
    for (std::size_t index = 0; index + 1 < row.size(); index += 2)
        polygon.push_back({row[index], row[index + 1]});
    return polygon;
}

std::vector<Keypoint> keypointsInRow(YoloRow row, std::size_t columns)
{
    std::vector<Keypoint> keypoints;
    for (std::size_t index = 4; index + columns <= row.size(); index += columns) {
        const Point position{row[index], row[index + 1]};
        int visibility = position.x > 0 || position.y > 0 ? 2 : 0;
        // A prediction has a score where a label has 0, 1 or 2.
        if (const double stated = columns == 3 ? row[index + 2] : 2; isWholeNumber(stated))
            visibility = columns == 3 ? visibilityOf(stated) : visibility;
        else if (stated < 0.5)
            visibility = 0;
        keypoints.push_back(visibility > 0 ? Keypoint{position, visibility} : Keypoint());
    }
    return keypoints;
}

/// Whatever their third numbers say. A point at the origin is one that is not labelled.
bool hasPointsInItsBox(YoloRow row, std::size_t columns)
{
    const Box padded = boxAround({row[0], row[1]}, 1.3 * row[2], 1.3 * row[3]);
    std::size_t outside = 0;
    for (std::size_t index = 4; index + columns <= row.size(); index += columns) {
        const Point point{row[index], row[index + 1]};
        outside +=
            point == Point() || padded.contains(point) || (columns == 3 && row[index + 2] == 0) ? 0
                                                                                                : 1;
    }
    return startsWithBox(row) && 5 * outside <= (row.size() - 4) / columns;
}

/// Whether there is a keypoint, and the third number of each passes `test`.
bool hasThirds(YoloRow row, const auto& test)
{
    bool passes = row.size() >= 7;
    for (std::size_t index = 6; index < row.size(); index += 3)
        passes = passes && test(row[index]);
    return passes;
}

/// No polygon has 0, 1 or 2 as every third number.
bool haveVisibilityFlags(const Rows& rows)
{
    const auto isFlag = [](double number) { return number == 0 || number == 1 || number == 2; };
    const auto hasTwo = [](YoloRow row) {
        return !hasThirds(row, [](double number) { return number != 2; });
    };
    return nearlyAll(rows, [&](YoloRow row) { return hasThirds(row, isFlag); }) &&
           (std::ranges::any_of(rows,
                                [&](YoloRow row) { return row.size() >= 10 && hasTwo(row); }) ||
            (nearlyAll(rows, startsWithBox) &&
             shareOf(rows, [](YoloRow row) { return hasPointsInItsBox(row, 3); }) >= 0.7));
}

/// A coordinate is whole only at the image's edge, and a score only if it is 1.
bool isTrackColumn(const Rows& rows, std::size_t fromEnd, double least)
{
    const auto valueOf = [fromEnd](YoloRow row) { return row[row.size() - 1 - fromEnd]; };
    return nearlyAll(rows, [&](YoloRow row) { return isWholeNumber(valueOf(row)); }) &&
           std::ranges::any_of(rows, [&](YoloRow row) { return valueOf(row) >= least; });
}

/// Where it is known that up to that many columns follow each row's shape.
std::optional<std::size_t> trackColumnOf(const Rows& rows, std::size_t columnsAfterShape)
{
    // A single column of ones is more likely a score.
    for (const double least : {2.0, columnsAfterShape == 2 ? -1.0 : 2.0}) {
        for (std::size_t fromEnd = 0; fromEnd < columnsAfterShape; ++fromEnd) {
            if (isTrackColumn(rows, fromEnd, least))
                return fromEnd;
        }
    }
    return std::nullopt;
}

/// Whether a track follows the polygons. A score and the id 0 or 1 could be a last vertex on the
/// image's edge, and are taken for one unless they lie far from the others and nothing states what
/// the rows hold.
bool endInTrack(const Rows& rows, bool isStated)
{
    const auto isInShares = [](YoloRow row) { return std::ranges::max(row.first(4)) <= 2; };
    const auto endsAfar = [isStated](YoloRow row) {
        const YoloRow others = row.first(row.size() - 2);
        return row.back() < 0 ||
               (!isStated && row.size() >= 8 && row.size() % 2 == 0 &&
                std::ranges::count(others, row.back()) == 0 &&
                extentOf({polygonIn(row)}).area() > 2 * extentOf({polygonIn(others)}).area());
    };
    return nearlyAll(rows, isInShares) &&
           (isTrackColumn(rows, 0, 2) ||
            (isTrackColumn(rows, 0, -1) && shareOf(rows, endsAfar) >= 0.7));
}

Error unclearRows(const std::string& meanings, const Path& source)
{
    return badInput("the numbers in these YOLO files could be " + meanings, source,
                    "choose what the rows hold (--rows " + join(yoloRowKinds, "|") + ")");
}

/// With keypoints of that many numbers, and no flags.
bool canBePoses(const Rows& rows, std::size_t columns)
{
    const auto isScore = [](double number) { return number >= 0 && number <= 1; };
    return shareOf(rows, [&](YoloRow row) {
               return row.size() >= 4 + columns && (columns == 2 || hasThirds(row, isScore)) &&
                      hasPointsInItsBox(row, columns);
           }) >= 0.85;
}

std::size_t keypointColumnsOf(const Rows& rows, const Path& source)
{
    if (!canBePoses(rows, 2) || !canBePoses(rows, 3))
        return canBePoses(rows, 2) ? 2 : 3;
    const std::size_t rest = rows.front().size() - 4;
    if (rest % 6 == 0)
        throw unclearRows("keypoints with or without a score each", source);
    return rest % 3 == 0 ? 3 : 2;
}

/// For rows that could be either. As a polygon's second vertex, a box's size would lie anywhere,
/// and tangle the outline.
bool arePosesRatherThanPolygons(const Rows& rows, const Path& source)
{
    constexpr std::size_t fewRows = 3;
    constexpr std::size_t enoughRows = 10;
    const bool areStray = shareOf(rows, hasStraySize) >= 0.5;
    if (areStray && rows.size() >= fewRows && rows.front().size() >= 8)
        return true;
    const double tangled = shareOf(rows, [](YoloRow row) {
        return crossesItself(polygonIn(row.first(std::min<std::size_t>(row.size(), 200))));
    });
    const auto isCompact = [](YoloRow row) {
        const Box extent = extentOf({polygonIn(row)});
        return extent.width < 0.7 * row[2] && extent.height < 0.7 * row[3];
    };
    const bool mayBePoses = !nearlyAll(rows, isCompact) && rows.front().size() >= 8 &&
                            (rows.size() < enoughRows || tangled >= 0.05);
    if (tangled < 0.3 && (areStray || mayBePoses))
        throw unclearRows("polygons, or boxes with keypoints", source);
    return tangled >= 0.3;
}

bool isParallelogram(YoloRow row)
{
    if (row.size() < 8)
        return false;
    const double reach = std::hypot(row[4] - row[0], row[5] - row[1]);
    return std::hypot(row[0] + row[4] - row[2] - row[6], row[1] + row[5] - row[3] - row[7]) <
           0.03 * reach;
}

bool areOriented(const Rows& rows, std::size_t ofTrack)
{
    const auto isSlanted = [](YoloRow row) {
        return std::min(std::abs(row[2] - row[0]), std::abs(row[3] - row[1])) > 1e-5;
    };
    // Those that were cut at the image's edge are no parallelograms.
    return nearlyAll(rows, [&](YoloRow row) { return (row.size() - ofTrack) / 2 == 4; }) &&
           shareOf(rows, isParallelogram) >= 0.6 && std::ranges::any_of(rows, isSlanted);
}

void inferLongRows(const Rows& rows, const Path& source, YoloRowFormat& format)
{
    const std::size_t length = rows.front().size();
    const bool areAlike = nearlyAll(rows, [length](YoloRow row) { return row.size() == length; });
    const std::size_t ofTrack = endInTrack(rows, false) ? 1 : 0;
    const bool mayBeBoxes =
        areAlike && length == 6 && (ofTrack > 0 || nearlyAll(rows, startsWithBox));
    Rows shapes = rows;
    for (YoloRow& row : shapes)
        row = row.first(row.size() - ofTrack);

    if (mayBeBoxes && trackColumnOf(rows, 2)) {
        format.kind = RowKind::Boxes;
    } else if (haveVisibilityFlags(rows)) {
        format.kind = RowKind::Keypoints;
    } else if (areOriented(rows, ofTrack)) {
        format.kind = RowKind::Oriented;
    } else if (areAlike && (canBePoses(shapes, 2) || canBePoses(shapes, 3)) &&
               (length / 2 != 4 || !nearlyAll(rows, isParallelogram)) &&
               arePosesRatherThanPolygons(shapes, source)) {
        format.kind = RowKind::Keypoints;
        format.keypointColumns = keypointColumnsOf(shapes, source);
    } else if (mayBeBoxes && rows.size() >= 2 && shareOf(rows, hasStraySize) >= 0.5) {
        throw unclearRows("triangles, or boxes with two scores", source);
    }
    if (format.kind == RowKind::Keypoints)
        format.remark = format.keypointColumns == 2 ? "boxes with keypoints of two numbers each"
                                                    : "boxes with keypoints of three numbers each";
}

YoloRowFormat::Fifth fifthOf(const std::vector<std::vector<YoloRow>>& files, std::size_t allRows,
                             const std::string& hint, const Path& source)
{
    using enum YoloRowFormat::Fifth;
    Rows rows;
    std::size_t repeats = 0;
    for (const std::vector<YoloRow>& file : files) {
        std::set<double> seen;
        for (const YoloRow row : file) {
            if (row.size() == 5) {
                rows.push_back(row);
                repeats += seen.insert(row[4]).second ? 0 : 1;
            }
        }
    }
    const auto isWithin = [](double low, double high) {
        return [=](YoloRow row) { return row[4] >= low && row[4] <= high; };
    };
    if (hint == "oriented")
        return std::ranges::all_of(rows, isWithin(-2 * std::numbers::pi, 2 * std::numbers::pi))
                   ? Radians
                   : Degrees;
    // No detection has a score of 0, but most boxes of a rotated set may be upright.
    const bool mayBeAngles =
        shareOf(rows, isWithin(0, 0)) >= 0.25 &&
        !std::ranges::all_of(rows, [](YoloRow row) { return isWholeNumber(row[4]); });
    if (mayBeAngles && hint.empty() && std::ranges::all_of(rows, isWithin(-3.15, 3.15)))
        return Radians;
    if (10 * rows.size() <= allRows || nearlyAll(rows, isWithin(0, 1)))
        return isTrackColumn(rows, 0, 2) ? Track : Score;
    // No track has two objects in one frame.
    if (isTrackColumn(rows, 0, 2) && 10 * repeats <= rows.size())
        return Track;
    if (!hint.empty())
        return Score;
    if (nearlyAll(rows, isWithin(-3.15, 3.15)) &&
        !nearlyAll(rows, [](YoloRow row) { return isWholeNumber(row[4]); }))
        return Radians;
    throw unclearRows("boxes with a score, or boxes with an angle", source);
}

/// The numbers of a row that come after its keypoints, which may be too many or fewer than none.
std::ptrdiff_t columnsAfterKeypoints(YoloRow row, const YoloRowFormat& format)
{
    const std::size_t rest = row.size() - 4;
    if (format.keypoints > 0)
        return static_cast<std::ptrdiff_t>(rest) -
               static_cast<std::ptrdiff_t>(format.keypoints * format.keypointColumns);
    const bool hidesTrack = format.keypointColumns == 2 && rest % 2 == 0 && format.trackFromEnd;
    return static_cast<std::ptrdiff_t>(hidesTrack ? 2 : rest % format.keypointColumns);
}

void findTracks(const Rows& rows, bool isStated, YoloRowFormat& format)
{
    if (format.kind == RowKind::Boxes)
        format.trackFromEnd = trackColumnOf(rows, 2);
    else if (format.kind != RowKind::Keypoints ||
             (format.keypoints == 0 && format.keypointColumns == 2))
        format.trackFromEnd = (format.kind == RowKind::Keypoints
                                   ? isTrackColumn(rows, 0, 2)
                                   : endInTrack(rows, isStated && format.kind == RowKind::Polygons))
                                  ? std::optional<std::size_t>(0)
                                  : std::nullopt;
    else
        format.trackFromEnd =
            trackColumnOf(rows, static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(
                                    columnsAfterKeypoints(rows.front(), format), 0, 2)));
}

} // namespace

YoloRowFormat YoloRowFormat::of(const std::vector<std::vector<YoloRow>>& files,
                                const YoloScheme& scheme, const std::string& hint,
                                const Path& source)
{
    static const std::map<std::string, Kind> kinds{
        {"boxes", Kind::Boxes},           {"polygons", Kind::Polygons},
        {"segment", Kind::Polygons},      {"oriented", Kind::Oriented},
        {"obb", Kind::Oriented},          {"keypoints", Kind::Keypoints},
        {"keypoints-xy", Kind::Keypoints}};
    Rows longRows;
    std::size_t all = 0;
    for (const std::vector<YoloRow>& file : files) {
        all += file.size();
        std::ranges::copy_if(file, std::back_inserter(longRows),
                             [](YoloRow row) { return row.size() > 5; });
    }
    YoloRowFormat format{.fifth = fifthOf(files, all, hint, source)};
    if (scheme.keypoints > 0 && (hint.empty() || hint.starts_with("keypoints"))) {
        format.kind = Kind::Keypoints;
        format.keypoints = scheme.keypoints;
        format.keypointColumns = scheme.keypointColumns;
    } else if (const auto stated = kinds.find(hint.empty() ? scheme.task : hint);
               stated != kinds.end()) {
        format.kind = stated->second;
        format.keypointColumns = hint == "keypoints-xy" ? 2 : 3;
    } else if (!longRows.empty()) {
        inferLongRows(longRows, source, format);
    }
    if (!longRows.empty())
        findTracks(longRows, !hint.empty() || !scheme.task.empty(), format);
    if (format.remark.empty() && format.fifth == Fifth::Radians && hint.empty())
        format.remark = "boxes with an angle in radians";
    if (format.remark.empty() && (format.trackFromEnd || format.fifth == Fifth::Track) &&
        hint.empty())
        format.remark = "a tracker's output, with track ids";
    return format;
}

std::optional<ParsedObject> YoloRowFormat::objectIn(YoloRow row) const
{
    ParsedObject object{.annotation = {.shape = boxIn(row)}};
    Annotation& annotation = object.annotation;
    const std::optional<std::size_t> track =
        row.size() > 5 ? trackFromEnd : std::optional<std::size_t>(0);
    if (track && (row.size() > 5 || (row.size() == 5 && fifth == Fifth::Track))) {
        if (const double id = row[row.size() - 1 - *track]; id >= 0 && isWholeNumber(id))
            annotation.trackId = static_cast<std::int64_t>(id);
    }
    if (row.size() == 5 && (fifth == Fifth::Radians || fifth == Fifth::Degrees))
        annotation.shape = {
            boxIn(row),
            {.rotated = RotatedBox::turning(
                 boxIn(row), fifth == Fifth::Radians ? row[4] * 180 / std::numbers::pi : row[4])}};
    if (row.size() <= 5 || kind == Kind::Boxes)
        return object;

    if (kind == Kind::Keypoints) {
        const std::ptrdiff_t rest = columnsAfterKeypoints(row, *this);
        if (rest < 0 || rest > 2)
            return std::nullopt;
        annotation.shape = {
            boxIn(row),
            {.keypoints = keypointsInRow(row.first(row.size() - static_cast<std::size_t>(rest)),
                                         keypointColumns)}};
        annotation.shape = annotation.shape.hasKeypoints() ? annotation.shape : Shape(boxIn(row));
        return object;
    }
    const Polygon polygon =
        polygonIn(row.first(row.size() - (trackFromEnd && isWholeNumber(row.back()) ? 1 : 0)));
    if (polygon.size() >= 3)
        annotation.shape = outlineShape(polygon);
    object.isOriented = kind == Kind::Oriented;
    return object;
}

} // namespace headroom

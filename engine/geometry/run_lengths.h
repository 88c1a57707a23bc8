#pragma once

#include "engine/geometry/box.h"

#include <optional>
#include <string>
#include <string_view>

namespace headroom {

/// A bitmap in COCO's run-length encoding: down each column in turn, the counts alternate between
/// pixels that are clear and pixels that are set, starting with clear ones.
struct RunLengths {
    Size size;
    std::vector<std::int64_t> counts;

    /// From COCO's compressed form. Empty if `text` is not that.
    static std::optional<RunLengths> decompressed(Size size, std::string_view text);
    std::string compressed() const;
    /// Whether the counts add up to the size.
    bool isWhole() const;

    /// The number of pixels that are set.
    std::int64_t area() const;
    /// The smallest box around those.
    Box extent() const;
    bool contains(Point point) const;
    /// Clears the pixels whose centres lie outside `window`.
    RunLengths clipped(const Box& window) const;

    /// Calls `visit` with the start and the end of each run of set pixels, which count down each
    /// column in turn.
    void forEachRun(const auto& visit) const
    {
        std::int64_t start = 0;
        for (std::size_t index = 0; index < counts.size(); ++index) {
            const std::int64_t end = std::min(start + counts[index], size.pixels());
            if (index % 2 == 1 && start < end)
                visit(start, end);
            start = end;
        }
    }

    /// Calls `visit` with the column, the first row and the row after the last of each stretch of
    /// set pixels, in order. A run that spans several columns is a stretch in each.
    void forEachStretch(const auto& visit) const
    {
        const std::int64_t rows = size.height;
        forEachRun([&](std::int64_t start, std::int64_t end) {
            for (std::int64_t column = start / rows; start < end; start = ++column * rows)
                visit(column, start % rows, std::min(end - column * rows, rows));
        });
    }

    bool operator==(const RunLengths&) const = default;
};

inline Box boxOfStretch(std::int64_t column, std::int64_t top, std::int64_t end)
{
    return {static_cast<double>(column), static_cast<double>(top), 1,
            static_cast<double>(end - top)};
}

/// The pixels that are set in any. All have one size, and there is one at least.
RunLengths unionOf(const std::vector<RunLengths>& bitmaps);
/// The pixels of `bitmap` that are not set in `other`, which has the same size.
RunLengths differenceOf(const RunLengths& bitmap, const RunLengths& other);

/// Makes run lengths from the stretches of set pixels, which must come in order.
class RunLengthsBuilder {
public:
    explicit RunLengthsBuilder(Size size) : m_runs{size} {}

    /// `start` counts the pixels down each column in turn.
    void add(std::int64_t start, std::int64_t length);
    RunLengths finish();

private:
    RunLengths m_runs;
    std::int64_t m_written = 0;
};

} // namespace headroom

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

    bool operator==(const RunLengths&) const = default;
};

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

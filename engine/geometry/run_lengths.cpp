#include "engine/geometry/run_lengths.h"

#include <utility>

namespace headroom {

// Each count, less the one two before it from the fourth on, is written five bits at a time and the
// lowest first, in the characters from '0'. The bit for 32 says that more follow.

std::optional<RunLengths> RunLengths::decompressed(Size size, std::string_view text)
{
    constexpr int mostBits = 40;
    RunLengths runs{size};
    std::int64_t count = 0;
    int bits = 0;
    for (const char letter : text) {
        const int digit = letter - '0';
        if (digit < 0 || digit >= 64 || bits >= mostBits)
            return std::nullopt;
        count += std::int64_t{digit % 32} << bits;
        bits += 5;
        if (digit >= 32)
            continue;
        count -= digit >= 16 ? std::int64_t{1} << bits : 0;
        count += runs.counts.size() > 2 ? runs.counts[runs.counts.size() - 2] : 0;
        if (count < 0 || count > size.pixels())
            return std::nullopt;
        runs.counts.push_back(std::exchange(count, 0));
        bits = 0;
    }
    return bits == 0 ? std::optional(std::move(runs)) : std::nullopt;
}

std::string RunLengths::compressed() const
{
    std::string text;
    for (std::size_t index = 0; index < counts.size(); ++index) {
        std::int64_t rest = counts[index] - (index > 2 ? counts[index - 2] : 0);
        for (bool goesOn = true; goesOn; rest >>= 5) {
            goesOn = rest < -16 || rest >= 16;
            text += static_cast<char>('0' + (rest & 31) + (goesOn ? 32 : 0));
        }
    }
    return text;
}

bool RunLengths::isWhole() const
{
    std::int64_t left = size.pixels();
    for (const std::int64_t count : counts) {
        if (count < 0 || count > left)
            return false;
        left -= count;
    }
    return left == 0;
}

std::int64_t RunLengths::area() const
{
    std::int64_t pixels = 0;
    forEachStretch([&pixels](auto /*column*/, auto top, auto end) { pixels += end - top; });
    return pixels;
}

Box RunLengths::extent() const
{
    Point least{HUGE_VAL, HUGE_VAL};
    Point most;
    forEachStretch([&](auto column, auto top, auto end) {
        least = {std::min(least.x, static_cast<double>(column)),
                 std::min(least.y, static_cast<double>(top))};
        most = {static_cast<double>(column + 1), std::max(most.y, static_cast<double>(end))};
    });
    return most == Point() ? Box() : Box::spanning(least, most);
}

bool RunLengths::contains(Point point) const
{
    if (!Box::covering(size).contains(point) || point.x == size.width || point.y == size.height)
        return false;
    std::int64_t left =
        static_cast<std::int64_t>(point.x) * size.height + static_cast<std::int64_t>(point.y);
    for (std::size_t index = 0; index < counts.size(); ++index) {
        left -= counts[index];
        if (left < 0)
            return index % 2 == 1;
    }
    return false;
}

RunLengths RunLengths::clipped(const Box& window) const
{
    const Box inside = intersection(window, Box::covering(size));
    RunLengthsBuilder result(size);
    forEachStretch([&](std::int64_t column, std::int64_t top, std::int64_t end) {
        top = std::max<std::int64_t>(top, std::llround(inside.y));
        end = std::min<std::int64_t>(end, std::llround(inside.bottom()));
        if (top >= end || column < std::llround(inside.x) || column >= std::llround(inside.right()))
            return;
        result.add(column * size.height + top, end - top);
    });
    return result.finish();
}

RunLengths unionOf(const std::vector<RunLengths>& bitmaps)
{
    std::vector<std::pair<std::int64_t, std::int64_t>> spans;
    for (const RunLengths& bitmap : bitmaps)
        bitmap.forEachRun([&spans](auto start, auto end) { spans.emplace_back(start, end); });
    std::ranges::sort(spans);
    RunLengthsBuilder runs(bitmaps.front().size);
    for (std::int64_t covered = 0; const auto& [start, end] : spans) {
        if (end > covered)
            runs.add(std::max(start, covered), end - std::max(start, covered));
        covered = std::max(covered, end);
    }
    return runs.finish();
}

RunLengths differenceOf(const RunLengths& bitmap, const RunLengths& other)
{
    std::vector<std::pair<std::int64_t, std::int64_t>> cuts;
    other.forEachRun([&cuts](auto start, auto end) { cuts.emplace_back(start, end); });
    RunLengthsBuilder runs(bitmap.size);
    auto cut = cuts.begin();
    bitmap.forEachRun([&](std::int64_t start, std::int64_t end) {
        for (; cut != cuts.end() && cut->first < end; ++cut) {
            if (cut->first > start)
                runs.add(start, cut->first - start);
            start = std::max(start, cut->second);
            if (start >= end)
                return; // This cut may reach the next run too.
        }
        runs.add(start, end - start);
    });
    return runs.finish();
}

void RunLengthsBuilder::add(std::int64_t start, std::int64_t length)
{
    if (start > m_written || m_runs.counts.empty())
        m_runs.counts.insert(m_runs.counts.end(), {start - m_written, 0});
    m_runs.counts.back() += length;
    m_written = start + length;
}

RunLengths RunLengthsBuilder::finish()
{
    if (m_written < m_runs.size.pixels())
        m_runs.counts.push_back(m_runs.size.pixels() - m_written);
    return std::move(m_runs);
}

} // namespace headroom

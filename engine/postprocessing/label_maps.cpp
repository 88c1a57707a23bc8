#include "engine/postprocessing/label_maps.h"

#include <numeric>

namespace headroom {
namespace {

constexpr std::int64_t pixelsPerSample = 16;

/// How one pixel reads a tile along one axis.
struct Reading {
    std::size_t first = 0;
    std::size_t second = 0;
    float share = 0; ///< Of the second cell.
    float weight = 0;

    /// `offset` is that of the pixel's centre in a window of `length`.
    static Reading at(double offset, double length, double cellsPerPixel, int cells)
    {
        const double place = std::clamp(offset * cellsPerPixel - 0.5, 0.0, cells - 1.0);
        const double below = std::floor(place);
        return {static_cast<std::size_t>(below), static_cast<std::size_t>(std::ceil(place)),
                static_cast<float>(place - below),
                static_cast<float>(std::min(offset, length - offset))};
    }

    float between(float ofFirst, float ofSecond) const
    {
        return ofFirst + share * (ofSecond - ofFirst);
    }
};

} // namespace

void LogitBlender::Tile::addRow(int y, std::span<float> sums, std::span<float> weights) const
{
    const auto labels = static_cast<std::size_t>(logits.labels);
    const Reading down =
        Reading::at(y + 0.5 - window.y, window.height, cellsPerPixel.y, logits.grid.height);
    std::vector<float> row(static_cast<std::size_t>(logits.grid.width) * labels);
    for (std::size_t index = 0; index < row.size(); ++index)
        row[index] = down.between(logits.values[down.first * row.size() + index],
                                  logits.values[down.second * row.size() + index]);

    for (auto x = static_cast<std::size_t>(window.x); x < static_cast<std::size_t>(window.right());
         ++x) {
        const Reading across = Reading::at(static_cast<double>(x) + 0.5 - window.x, window.width,
                                           cellsPerPixel.x, logits.grid.width);
        const float weight = down.weight * across.weight;
        weights[x] += weight;
        for (std::size_t label = 0; label < labels; ++label)
            sums[x * labels + label] +=
                weight * across.between(row[across.first * labels + label],
                                        row[across.second * labels + label]);
    }
}

void LogitBlender::add(LogitMap logits, Size input, const Box& window)
{
    m_confidences.resize(static_cast<std::size_t>(logits.labels));
    labelRowsAbove(static_cast<int>(window.y));
    m_tiles.push_back({std::move(logits),
                       {input.width / window.width / LogitMap::stride,
                        input.height / window.height / LogitMap::stride},
                       window});
}

void LogitBlender::labelRowsAbove(int end)
{
    const std::size_t labels = m_confidences.size();
    for (; m_nextRow < end; ++m_nextRow) {
        std::vector<float> weights(static_cast<std::size_t>(m_map.size().width));
        std::vector<float> sums(weights.size() * labels);
        for (const Tile& tile : m_tiles)
            tile.addRow(m_nextRow, sums, weights);
        for (std::size_t x = 0; x < weights.size(); ++x) {
            const std::span own = std::span(sums).subspan(x * labels, labels);
            const auto best = std::ranges::max_element(own);
            m_map.set(static_cast<int>(x), m_nextRow, static_cast<int>(best - own.begin()));
            Confidence& confidence = m_confidences[static_cast<std::size_t>(best - own.begin())];
            if (confidence.pixels++ % pixelsPerSample != 0)
                continue;
            ++confidence.samples;
            confidence.sum += 1 / std::transform_reduce(
                                      own.begin(), own.end(), 0.0, std::plus(), [&](float logit) {
                                          return std::exp((logit - *best) / weights[x]);
                                      });
        }
        while (!m_tiles.empty() && m_tiles.front().window.bottom() <= m_nextRow + 1)
            m_tiles.pop_front();
    }
}

std::vector<Detection> LogitBlender::finish()
{
    labelRowsAbove(m_map.size().height);
    std::vector<Detection> found = detectionsIn(m_map, static_cast<int>(m_confidences.size()) - 1);
    for (Detection& one : found) {
        const Confidence& confidence = m_confidences[static_cast<std::size_t>(one.label)];
        const double mean = confidence.sum / static_cast<double>(confidence.samples);
        one.score = std::isfinite(mean) ? mean : 0;
    }
    std::ranges::stable_sort(found, std::greater(), &Detection::score);
    return found;
}

std::vector<Detection> detectionsIn(const LabelMap& map, int background)
{
    std::vector<Detection> found;
    for (auto& [label, pixels] : map.regions()) {
        if (label != background)
            found.push_back({Shape::stuff(std::move(pixels)), label, 1});
    }
    return found;
}

LabelMap labelMapOf(std::span<const Detection> detections, Size image, int background)
{
    LabelMap map(image, background);
    for (const Detection& detection : detections)
        map.paint(detection.shape.mask(), detection.label, Box::covering(image));
    return map;
}

} // namespace headroom

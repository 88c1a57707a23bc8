#pragma once

#include "engine/geometry/label_map.h"
#include "engine/postprocessing/detection.h"

#include <deque>

// From a segmenter's outputs to a label map. A label map is handed on as one detection for each
// class that it holds. The background, whose label follows the classes', has none.
namespace headroom {

/// What a segmenter gives for one input.
struct LogitMap {
    static constexpr int stride = 4;

    Size grid;
    int labels = 0;            ///< The classes and the background.
    std::vector<float> values; ///< [height, width, labels]
};

/// Gives each pixel of an image the label with the highest logit, interpolated bilinearly. Where
/// tiles overlap, each counts by the pixel's distances from its edges. It works a row at a time, so
/// logits never exist at the image's resolution.
class LogitBlender {
public:
    explicit LogitBlender(Size image) : m_map(image) {}

    /// `window` is the part of the image that was resized to `input`, before padding. Tiles come
    /// row by row, and together cover the image.
    void add(LogitMap logits, Size input, const Box& window);
    /// Best first. A score is the mean probability over a sample of the class's pixels.
    std::vector<Detection> finish();

private:
    struct Tile {
        LogitMap logits;
        Point cellsPerPixel;
        Box window;

        /// Adds its weighted logits to those of one row of the image, and the weights to theirs.
        void addRow(int y, std::span<float> sums, std::span<float> weights) const;
    };

    struct Confidence {
        std::int64_t pixels = 0;
        std::int64_t samples = 0;
        double sum = 0;
    };

    void labelRowsAbove(int end);

    LabelMap m_map;
    std::deque<Tile> m_tiles; ///< Those that reach beyond `m_nextRow`.
    std::vector<Confidence> m_confidences;
    int m_nextRow = 0;
};

/// With a score of 1 for each class.
std::vector<Detection> detectionsIn(const LabelMap& map, int background);
LabelMap labelMapOf(std::span<const Detection> detections, Size image, int background);

} // namespace headroom

#pragma once

#include "engine/loader/input_image.h"
#include "engine/neural/models/model.h"
#include "engine/postprocessing/label_maps.h"

#include <functional>
#include <variant>

namespace headroom {

/// Detects objects in images of any size, or segments them, whole or in tiles, several at a time.
/// Validation, `headroom predict` and suggestions share this, so a score describes what a user
/// gets.
class Predictor {
public:
    /// For each image, best first.
    using Found = std::vector<std::vector<Detection>>;
    /// As `Model::detect`, but with the images on the host.
    using Detect = std::function<Found(const Tensor& images, ScoreCutoff cutoff)>;
    /// One pass over inputs that are all padded to `padded`. Boxes are in their sources' pixels.
    using DetectorPass =
        std::function<Found(std::span<const InputImage> frames, Size padded, ScoreCutoff cutoff)>;
    /// A segmenter's tiles are blended before any pixel gets its label.
    using SegmenterPass =
        std::function<std::vector<LogitMap>(std::span<const InputImage> frames, Size padded)>;
    using Pass = std::variant<DetectorPass, SegmenterPass>;

    /// These pad the inputs, to `canvas` if there is one, and cut the boxes to their sources.
    static Pass passOf(Detect detect, std::optional<Size> canvas = {});
    static Pass passOf(Model& model, std::optional<Size> canvas = {});

    /// `beforePass` is called that often.
    Predictor(
        Pass pass, InputView view, ScoreCutoff cutoff, std::function<void()> beforePass = [] {});

    /// How many images `predict` should be given at once: tiles fill a batch on their own.
    int imagesFor(int batch) const { return m_view.isTiled() ? 1 : batch; }

    /// A pass takes up to `batch` images or tiles. Only those that are padded to the same size
    /// share one, so what is found in an image does not depend on the others.
    Found predict(std::span<const InputImage> images, int batch) const;

private:
    Found inBatches(std::span<const InputImage> frames, int batch, ScoreCutoff cutoff) const;
    Found inOnePass(std::span<const InputImage> frames, Size padded, ScoreCutoff cutoff) const;
    std::vector<Detection> inTiles(const cv::Mat& rgb, int batch) const;
    std::vector<Detection> segmentedInTiles(const cv::Mat& rgb, int batch) const;

    Pass m_pass;
    InputView m_view;
    ScoreCutoff m_cutoff;
    std::function<void()> m_beforePass;
};

} // namespace headroom

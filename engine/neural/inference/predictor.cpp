#include "engine/neural/inference/predictor.h"

#include "engine/geometry/tiling.h"
#include "engine/neural/layers/transfer.h"
#include "engine/neural/models/segmenter.h"
#include "engine/postprocessing/nms.h"
#include "engine/postprocessing/tile_merging.h"

namespace headroom {
namespace {

/// Of the tail of scores, which thousands of tiles would make far longer than any score needs.
constexpr std::size_t mostInImage = 6000;
constexpr std::size_t mostPerMergedTile = 10;

/// -> [N, H, W, 3]
Tensor paddedBatch(std::span<const InputImage> frames, Size canvas)
{
    Tensor images = torch::full({std::ssize(frames), canvas.height, canvas.width, 3}, paddingGrey,
                                torch::kByte);
    for (std::int64_t index = 0; const InputImage& frame : frames) {
        const cv::Mat input(canvas.height, canvas.width, CV_8UC3, images[index++].data_ptr());
        frame.rgb.copyTo(input(cv::Rect({}, frame.rgb.size())));
    }
    return images;
}

/// The first `count` of the windows, or all if they are fewer.
std::vector<InputImage> cutOut(const cv::Mat& rgb, std::span<const Box> windows, int count)
{
    std::vector<InputImage> frames;
    for (const auto& [x, y, width, height] :
         windows.first(std::min(windows.size(), static_cast<std::size_t>(count))))
        frames.push_back(InputImage::whole(rgb(cv::Rect2d(x, y, width, height))));
    return frames;
}

void moveToSource(std::vector<Detection>& detections, const InputImage& frame)
{
    const Transform toSource = Transform::resizing(sizeOf(frame.rgb), frame.source);
    for (Detection& detection : detections)
        detection.shape =
            detection.shape.transformed(toSource).confinedTo(Box::covering(frame.source));
    std::erase_if(detections, [](const Detection& one) { return one.shape.box.area() <= 0; });
}

} // namespace

Predictor::Pass Predictor::passOf(Detect detect, std::optional<Size> canvas)
{
    return [detect = std::move(detect), canvas](std::span<const InputImage> frames, Size padded,
                                                ScoreCutoff cutoff) {
        RECORD_USER_SCOPE("prediction");
        Found found = detect(paddedBatch(frames, canvas.value_or(padded)), cutoff);
        for (std::size_t index = 0; index < frames.size(); ++index)
            moveToSource(found.at(index), frames[index]);
        return found;
    };
}

Predictor::Pass Predictor::passOf(Model& model, std::optional<Size> canvas)
{
    if (auto* segmenter = dynamic_cast<Segmenter*>(&model)) {
        return
            [segmenter, device = model.device()](std::span<const InputImage> frames, Size padded) {
                RECORD_USER_SCOPE("prediction");
                return segmenter->logitMaps(upload(paddedBatch(frames, padded), device));
            };
    }
    const auto detect = [&model, device = model.device()](const Tensor& images,
                                                          ScoreCutoff cutoff) {
        return model.detect(upload(images, device), cutoff);
    };
    return passOf(detect, canvas);
}

Predictor::Predictor(Pass pass, InputView view, ScoreCutoff cutoff,
                     std::function<void()> beforePass)
    : m_pass(std::move(pass)), m_view(view), m_cutoff(cutoff), m_beforePass(std::move(beforePass))
{
}

Predictor::Found Predictor::predict(std::span<const InputImage> images, int batch) const
{
    if (!m_view.isTiled())
        return inBatches(images, batch, m_cutoff);
    Found found;
    for (const InputImage& image : images)
        found.push_back(std::holds_alternative<SegmenterPass>(m_pass)
                            ? segmentedInTiles(image.rgb, batch)
                            : inTiles(image.rgb, batch));
    return found;
}

Predictor::Found Predictor::inBatches(std::span<const InputImage> frames, int batch,
                                      ScoreCutoff cutoff) const
{
    std::map<std::pair<int, int>, std::vector<std::size_t>> placesBySize;
    for (std::size_t place = 0; place < frames.size(); ++place) {
        const auto [width, height] = m_view.padded(sizeOf(frames[place].rgb));
        placesBySize[{width, height}].push_back(place);
    }

    Found found(frames.size());
    for (const auto& [size, places] : placesBySize) {
        for (std::size_t next = 0; next < places.size();) {
            std::vector<InputImage> together;
            while (std::ssize(together) < batch && next + together.size() < places.size())
                together.push_back(frames[places[next + together.size()]]);
            m_beforePass();
            for (std::vector<Detection>& detections :
                 inOnePass(together, {size.first, size.second}, cutoff))
                found[places[next++]] = std::move(detections);
        }
    }
    return found;
}

Predictor::Found Predictor::inOnePass(std::span<const InputImage> frames, Size padded,
                                      ScoreCutoff cutoff) const
{
    if (const auto* detect = std::get_if<DetectorPass>(&m_pass))
        return (*detect)(frames, padded, cutoff);
    Found found;
    for (LogitMap& logits : std::get<SegmenterPass>(m_pass)(frames, padded)) {
        const InputImage& frame = frames[found.size()];
        LogitBlender blender(frame.source);
        blender.add(std::move(logits), sizeOf(frame.rgb), Box::covering(frame.source));
        found.push_back(blender.finish());
    }
    return found;
}

std::vector<Detection> Predictor::segmentedInTiles(const cv::Mat& rgb, int batch) const
{
    const std::vector<Box> windows = tilesOf(sizeOf(rgb), m_view.side());
    const Size input = m_view.inputFor(sizeOf(rgb));
    LogitBlender blender(sizeOf(rgb));
    for (std::size_t next = 0; next < windows.size();) {
        m_beforePass();
        for (LogitMap& logits : std::get<SegmenterPass>(m_pass)(
                 cutOut(rgb, std::span(windows).subspan(next), batch), m_view.padded(input)))
            blender.add(std::move(logits), input, windows[next++]);
    }
    return blender.finish();
}

std::vector<Detection> Predictor::inTiles(const cv::Mat& rgb, int batch) const
{
    const std::vector<Box> windows = tilesOf(sizeOf(rgb), m_view.side());
    std::vector<TileDetections> tiles;
    // A batch at a time, so that only the best of each tile's detections pile up.
    while (tiles.size() < windows.size()) {
        const std::vector<InputImage> frames =
            cutOut(rgb, std::span(windows).subspan(tiles.size()), batch);
        for (std::vector<Detection>& found : inBatches(frames, batch, m_cutoff.forTiles())) {
            const Box& window = windows[tiles.size()];
            limitLowScores(found, mostPerTile, m_cutoff.uncapped);
            for (Detection& detection : found)
                detection.shape = detection.shape.transformed({.shift = {window.x, window.y}});
            tiles.push_back({window, std::move(found)});
        }
    }
    std::vector<Detection> merged = mergeTiles(tiles, sizeOf(rgb));
    std::erase_if(merged, [this](const Detection& one) { return one.score < m_cutoff.least; });
    limitLowScores(merged, mostInImage + mostPerMergedTile * windows.size(), m_cutoff.uncapped);
    return merged;
}

} // namespace headroom

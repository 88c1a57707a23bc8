#include "engine/neural/prediction.h"

#include "engine/catalogue/catalogue.h"
#include "engine/dataset/tiling.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"
#include "engine/metrics/seams.h"

namespace headroom {

Finder finderOf(Model& model)
{
    return [&model](const cv::Mat& canvas, double threshold) {
        RECORD_USER_SCOPE("prediction");
        const Tensor input =
            torch::from_blob(canvas.data, {1, canvas.rows, canvas.cols, 3}, torch::kByte);
        const torch::NoGradGuard noGrad;
        return model.detect(input.to(model.place()), threshold);
    };
}

Finder framed(Finder inner, View view, std::optional<Size> canvas)
{
    return [inner = std::move(inner), view, canvas](const cv::Mat& rgb, double threshold) {
        const Size source = sizeOf(rgb);
        const Size content = view.inputFor(source);
        std::vector<Detection> detections = inner(
            padded(resizedExactly(rgb, content), canvas.value_or(aligned(content, inputAlignment))),
            threshold);
        const Transform toSource = Transform::resizing(content, source);
        for (Detection& detection : detections)
            detection.box = intersection(toSource(detection.box), Box::covering(source));
        std::erase_if(detections, [](const Detection& one) { return one.box.area() <= 0; });
        return detections;
    };
}

std::vector<Detection> predict(const Finder& framedFinder, const cv::Mat& rgb, View view,
                               double threshold, const std::function<void()>& beforePass)
{
    if (view.tile == 0) {
        beforePass();
        return framedFinder(rgb, threshold);
    }

    std::vector<TileDetections> tiles;
    for (const Box& tile : tilesOf(sizeOf(rgb), view.tile)) {
        beforePass();
        std::vector<Detection> found = framedFinder(
            rgb(cv::Rect2d(tile.x, tile.y, tile.width, tile.height)), tileThresholdFor(threshold));
        found.resize(std::min<std::size_t>(found.size(), mostPerTile));
        for (Detection& detection : found)
            detection.box = Transform{.shift = {tile.x, tile.y}}(detection.box);
        tiles.push_back({tile, found});
    }
    std::vector<Detection> merged = mergeAtSeams(tiles, sizeOf(rgb));
    std::erase_if(merged, [threshold](const Detection& one) { return one.score < threshold; });
    return merged;
}

std::vector<Detection> predict(Model& model, const cv::Mat& rgb, View view, double threshold,
                               const std::function<void()>& beforePass)
{
    return predict(framed(finderOf(model), view), rgb, view, threshold, beforePass);
}

} // namespace headroom

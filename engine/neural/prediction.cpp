#include "engine/neural/prediction.h"

#include "engine/catalogue/catalogue.h"
#include "engine/dataset/tiling.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"
#include "engine/metrics/seams.h"

namespace headroom {
namespace {

constexpr std::size_t mostPerTile = 300;

/// Shows `pixels` to the model as they are. They stand for `region` of the source image.
std::vector<Detection> detectIn(Model& model, const cv::Mat& pixels, const Box& region,
                                double threshold)
{
    RECORD_USER_SCOPE("prediction");
    const cv::Mat canvas = padded(pixels, aligned(sizeOf(pixels), inputAlignment));
    const Tensor input =
        torch::from_blob(canvas.data, {1, canvas.rows, canvas.cols, 3}, torch::kByte);
    const torch::NoGradGuard noGrad;
    std::vector<Detection> detections = model.detect(input.to(model.place()), threshold);

    const Transform toSource{{region.width / pixels.cols, region.height / pixels.rows},
                             {region.x, region.y}};
    for (Detection& detection : detections)
        detection.box = intersection(toSource(detection.box), region);
    std::erase_if(detections, [](const Detection& detection) { return detection.box.area() <= 0; });
    return detections;
}

} // namespace

std::vector<Detection> predict(Model& model, const cv::Mat& rgb, View view, double threshold,
                               const std::function<void()>& beforePass)
{
    const Size source = sizeOf(rgb);
    if (view.tile == 0) {
        beforePass();
        return detectIn(model, resized(rgb, view.inputFor(source)), Box::covering(source),
                        threshold);
    }

    std::vector<TileDetections> tiles;
    for (const Box& tile : tilesOf(source, view.tile)) {
        beforePass();
        // A weak piece can complete a strong one, so the threshold waits until they are merged.
        std::vector<Detection> found =
            detectIn(model, rgb(cv::Rect2d(tile.x, tile.y, tile.width, tile.height)), tile,
                     std::min(threshold, scoringThreshold));
        found.resize(std::min(found.size(), mostPerTile));
        tiles.push_back({tile, found});
    }
    std::vector<Detection> merged = mergeAtSeams(tiles, source);
    std::erase_if(merged,
                  [threshold](const Detection& detection) { return detection.score < threshold; });
    return merged;
}

} // namespace headroom

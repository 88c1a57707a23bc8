#include "engine/neural/prediction.h"

#include "engine/catalogue/catalogue.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"

namespace headroom {

Tensor viewAsTensor(const cv::Mat& rgb)
{
    TORCH_CHECK(rgb.isContinuous() && rgb.type() == CV_8UC3, "expected continuous 8-bit RGB");
    return torch::from_blob(rgb.data, {rgb.rows, rgb.cols, 3}, torch::kByte);
}

std::vector<Detection> predict(Model& model, const cv::Mat& rgb, int inputSize, double threshold)
{
    const Size source = sizeOf(rgb);
    const Size input = fitted(source, inputSize);
    const cv::Mat canvas = padded(resized(rgb, input), aligned(input, inputAlignment));

    const torch::NoGradGuard noGrad;
    std::vector<Detection> detections = model.detect(viewAsTensor(canvas).unsqueeze(0), threshold);
    const Transform toSource = Transform::resizing(input, source);
    for (Detection& detection : detections)
        detection.box = intersection(toSource(detection.box), Box::covering(source));
    std::erase_if(detections, [](const Detection& detection) { return detection.box.area() <= 0; });
    return detections;
}

} // namespace headroom

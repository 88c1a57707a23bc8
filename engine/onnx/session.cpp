#include "engine/onnx/session.h"

#include "engine/geometry/rasterising.h"
#include "engine/onnx/detector_graph.h"
#include "engine/onnx/segmenter_graph.h"
#include "engine/system/process.h"
#include "engine/text/json.h"

#include <onnxruntime/core/session/onnxruntime_cxx_api.h>
#include <opencv2/core.hpp>

#include <array>

namespace headroom::onnx {
namespace {

template <typename Element>
Ort::Value viewOf(Element* data, std::size_t count, const Ints& shape)
{
    return Ort::Value::CreateTensor(Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeCPU),
                                    data, count, shape.data(), shape.size());
}

cv::Mat copyOf(Ort::Value& floats)
{
    const Ints shape = floats.GetTensorTypeAndShapeInfo().GetShape();
    return cv::Mat(std::vector<int>(shape.begin(), shape.end()), CV_32F,
                   floats.GetTensorMutableData<float>())
        .clone();
}

using Outputs = std::map<std::string, Ort::Value>;

std::span<const float> rowOf(const Ort::Value& table, std::size_t row)
{
    const Ort::TensorTypeAndShapeInfo layout = table.GetTensorTypeAndShapeInfo();
    const std::size_t length =
        layout.GetElementCount() / static_cast<std::size_t>(layout.GetShape().front());
    return {table.GetTensorData<float>() + row * length, length};
}

Box boxIn(std::span<const float> corners)
{
    return Box::spanning({corners[0], corners[1]}, {corners[2], corners[3]});
}

/// The corners are those of a parallelogram if the image was resized unevenly.
RotatedBox rotatedBoxIn(std::span<const float> corners)
{
    const Transform fromSquare{{corners[2] - corners[0], corners[7] - corners[1]},
                               {corners[0], corners[1]},
                               {corners[6] - corners[0], corners[3] - corners[1]}};
    return RotatedBox::turning({0, 0, 1, 1}, 0).transformed(fromSquare);
}

Detection detectionIn(const Outputs& outputs, std::size_t row, const KeypointChannels& keypoints)
{
    const std::int64_t label = outputs.at("labels").GetTensorData<std::int64_t>()[row];
    ShapeParts parts;
    if (const auto masks = outputs.find("masks"); masks != outputs.end()) {
        const auto side =
            static_cast<int>(masks->second.GetTensorTypeAndShapeInfo().GetShape().back());
        parts.mask = maskStretchedOver(boxIn(rowOf(outputs.at("mask_boxes"), row)),
                                       rowOf(masks->second, row), {side, side});
    }
    if (outputs.contains("keypoints")) {
        for (const int channel : keypoints.byClass.at(static_cast<std::size_t>(label))) {
            const std::span point =
                rowOf(outputs.at("keypoints"), row).subspan(3 * static_cast<std::size_t>(channel));
            parts.keypoints.push_back({{point[0], point[1]}, 2, point[2]});
        }
    }
    if (outputs.contains("corners"))
        parts.rotated = rotatedBoxIn(rowOf(outputs.at("corners"), row));
    return {{boxIn(rowOf(outputs.at("boxes"), row)), std::move(parts)},
            static_cast<int>(label),
            rowOf(outputs.at("scores"), row).front()};
}

} // namespace

struct Session::Runtime {
    Ort::Env environment{ORT_LOGGING_LEVEL_ERROR};
    std::array<float, 2> cutoff{};
    std::vector<Ort::Value> cutoffViews;
    Ort::Session session{nullptr};

    std::vector<Ort::Value> run(const char* name, const Ort::Value& input,
                                const std::vector<const char*>& outputs)
    {
        return session.Run({}, &name, &input, 1, outputs.data(), outputs.size());
    }
};

std::string runtimeVersion()
{
    return Ort::GetVersionString();
}

Session::Session(const Path& file, std::optional<ScoreCutoff> cutoff)
    : m_runtime(std::make_unique<Runtime>())
{
    m_runtime->environment.DisableTelemetryEvents();
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(usableCores());
    options.AddConfigEntry("session.set_denormal_as_zero", "1");
    if (cutoff) {
        m_runtime->cutoff = {static_cast<float>(cutoff->least),
                             static_cast<float>(cutoff->uncapped)};
        for (float& number : m_runtime->cutoff)
            m_runtime->cutoffViews.push_back(viewOf(&number, 1, {}));
        options.AddInitializer(thresholdName, m_runtime->cutoffViews[0]);
        options.AddInitializer(uncappedName, m_runtime->cutoffViews[1]);
    }
    m_runtime->session = Ort::Session(m_runtime->environment, file.c_str(), options);
}

Session::~Session() = default;

PostprocessOptions Session::postprocessOptions() const
{
    const auto text = m_runtime->session.GetModelMetadata().LookupCustomMetadataMapAllocated(
        "selection", Ort::AllocatorWithDefaultOptions());
    const Json json = parseJson(text ? text.get() : "", {});
    const double maxIou = json.at("max_iou").get<double>();
    return {json.at("candidates").get<std::int64_t>(),
            maxIou < 1 ? std::optional(maxIou) : std::nullopt, json.at("most").get<std::int64_t>()};
}

std::vector<Detection> Session::detect(const cv::Mat& rgb, const KeypointChannels& keypoints)
{
    cv::Mat pixels = rgb.isContinuous() ? rgb : rgb.clone();
    const std::vector<std::string> names = m_runtime->session.GetOutputNames();
    std::vector<const char*> wanted(names.size());
    std::ranges::transform(names, wanted.begin(),
                           [](const std::string& name) { return name.c_str(); });
    Outputs outputs;
    for (Ort::Value& value : m_runtime->run(
             "image", viewOf(pixels.data, pixels.total() * 3, {rgb.rows, rgb.cols, 3}), wanted))
        outputs.emplace(names[outputs.size()], std::move(value));

    std::vector<Detection> found(
        outputs.at("scores").GetTensorTypeAndShapeInfo().GetElementCount());
    for (std::size_t row = 0; row < found.size(); ++row) {
        found[row] = detectionIn(outputs, row, keypoints);
        found[row].shape = found[row].shape.confinedTo(Box::covering({rgb.cols, rgb.rows}));
    }
    return found;
}

LabelMap Session::segment(const cv::Mat& rgb)
{
    cv::Mat pixels = rgb.isContinuous() ? rgb : rgb.clone();
    const std::vector<Ort::Value> outputs = m_runtime->run(
        "image", viewOf(pixels.data, pixels.total() * 3, {rgb.rows, rgb.cols, 3}), {labelMapName});
    const auto* label = outputs.front().GetTensorData<std::int64_t>();
    LabelMap map({rgb.cols, rgb.rows});
    for (int y = 0; y < rgb.rows; ++y) {
        for (int x = 0; x < rgb.cols; ++x)
            map.set(x, y, static_cast<int>(*label++));
    }
    return map;
}

Session::Candidates Session::candidates(const std::vector<cv::Mat>& canvases)
{
    cv::Mat planes;
    for (const cv::Mat& canvas : canvases) {
        std::array<cv::Mat, 3> channels;
        cv::split(canvas, channels.data());
        for (const cv::Mat& channel : channels)
            planes.push_back(channel);
    }
    planes.convertTo(planes, CV_32F);
    const Ints shape{std::ssize(canvases), 3, canvases.front().rows, canvases.front().cols};
    std::vector<Ort::Value> outputs = m_runtime->run(
        "images", viewOf(planes.ptr<float>(), planes.total(), shape), {"scores", "boxes"});
    return {copyOf(outputs[0]), copyOf(outputs[1])};
}

} // namespace headroom::onnx

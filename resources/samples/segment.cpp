// Gives each pixel a class, with a model that Headroom exported. Use this code as you like.
//
// It needs ONNX Runtime, OpenCV and nlohmann/json, with their headers on the include path:
//   c++ -std=c++20 predict.cpp -o predict -lonnxruntime -lopencv_{core,imgcodecs,imgproc}
//   ./predict MODEL.onnx IMAGE...

#include <nlohmann/json.hpp>
#include <onnxruntime_cxx_api.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace {

using Json = nlohmann::json;

Json settingOf(const Ort::Session& session, const char* key)
{
    const auto text = session.GetModelMetadata().LookupCustomMetadataMapAllocated(
        key, Ort::AllocatorWithDefaultOptions());
    return Json::parse(text ? text.get() : "null");
}

/// The image upright, in 8-bit RGB, or nothing if it is not of the kind that the model learnt.
cv::Mat read(const std::filesystem::path& file, [[maybe_unused]] const Ort::Session& session)
{
    // cv::imread cannot open non-ASCII paths on Windows.
    std::ifstream input(file, std::ios::binary);
    const std::vector<uchar> bytes(std::istreambuf_iterator<char>(input), {});
    if (bytes.empty())
        return {};
    // only for: bands
    if (bytes[0] == 'I' || bytes[0] == 'M') // Only a TIFF starts like that.
        throw std::runtime_error("Save the bands " + settingOf(session, "bands").dump() +
                                 " as a PNG first");
    // end only
    cv::Mat image = cv::imdecode(bytes, cv::IMREAD_COLOR | cv::IMREAD_ANYDEPTH);
    // only for: levels
    if (const Json levels = settingOf(session, "levels");
        image.depth() != CV_8U && !levels.is_null()) {
        const double black = levels["black"];
        const double gain = 255 / (levels["white"].get<double>() - black);
        image.convertTo(image, CV_8U, gain, -black * gain);
    }
    // end only
    if (image.empty() || image.depth() != CV_8U)
        return {};
    cv::cvtColor(image, image, cv::COLOR_BGR2RGB);
    return image;
}

/// A label for each pixel, in reading order. The one after the last class is the background.
std::vector<std::int64_t> segment(Ort::Session& session, cv::Mat& rgb)
{
    const std::array<std::int64_t, 3> shape{rgb.rows, rgb.cols, 3};
    const Ort::Value image =
        Ort::Value::CreateTensor(Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeCPU),
                                 rgb.data, rgb.total() * 3, shape.data(), shape.size());
    const char* input = "image";
    const char* output = "label_map";
    const std::vector<Ort::Value> results = session.Run({}, &input, &image, 1, &output, 1);
    const auto* labels = results[0].GetTensorData<std::int64_t>();
    return {labels, labels + rgb.total()};
}

int predict(const std::vector<std::filesystem::path>& files)
try {
    if (files.size() < 2)
        throw std::runtime_error("Usage: predict MODEL.onnx IMAGE...");
    const Ort::Env environment(ORT_LOGGING_LEVEL_ERROR);
    Ort::Session session(environment, files[0].c_str(), Ort::SessionOptions());
    const std::vector<std::string> names = settingOf(session, "names");
    for (std::size_t index = 1; index < files.size(); ++index) {
        const std::u8string utf8 = files[index].u8string();
        const std::string file(utf8.begin(), utf8.end());
        cv::Mat rgb = read(files[index], session);
        if (rgb.empty())
            throw std::runtime_error(file + " is no image of the kind that this model learnt");
        const std::vector<std::int64_t> labelMap = segment(session, rgb);
        for (std::int64_t label = 0; const std::string& name : names) {
            if (const auto area = std::ranges::count(labelMap, label++); area > 0)
                std::cout << file << '\t' << name << '\t' << area << '\n';
        }
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

} // namespace

// On Windows, the arguments of main() lose every letter outside the system's code page.
#ifdef _WIN32
int wmain(int argc, wchar_t* argv[])
#else
int main(int argc, char* argv[])
#endif
{
    return predict({argv + 1, argv + argc});
}

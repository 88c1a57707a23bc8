#pragma once

#include "engine/dataset/skeleton.h"
#include "engine/geometry/label_map.h"
#include "engine/postprocessing/detection.h"
#include "engine/postprocessing/nms.h"
#include "engine/weights/safetensors.h"

#include <opencv2/core/mat.hpp>

#include <memory>

namespace headroom::onnx {

std::string runtimeVersion();

/// An exported file in ONNX Runtime, on the CPU.
class Session {
public:
    /// A `cutoff` takes the place of the one in a complete file, which stays as it is.
    explicit Session(const Path& file, std::optional<ScoreCutoff> cutoff = {});
    ~Session();

    /// A raw file's rule for its candidates.
    PostprocessOptions postprocessOptions() const;

    /// What a complete file finds in 8-bit RGB.
    std::vector<Detection> detect(const cv::Mat& rgb, const KeypointChannels& keypoints = {});
    /// What a segmenter's file gives for that.
    LabelMap segment(const cv::Mat& rgb);

    /// Float [N, P, classes] and [N, P, 4]
    struct Candidates {
        cv::Mat scores;
        cv::Mat boxes;
    };

    /// What a raw file gives for canvases of its size, in 8-bit RGB.
    Candidates candidates(const std::vector<cv::Mat>& canvases);

private:
    struct Runtime;
    std::unique_ptr<Runtime> m_runtime;
};

} // namespace headroom::onnx

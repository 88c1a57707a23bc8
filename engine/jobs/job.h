#pragma once

#include "engine/geometry/prompt.h"
#include "engine/jobs/model_source.h"
#include "engine/options/resources.h"
#include "engine/planning/profile.h"

#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace headroom {

/// Trains a run to its end, from its last checkpoint if it has one.
struct TrainJob {
    static constexpr std::string_view name = "train";
    Path run;
    Profile profile;    ///< It also names the devices and threads.
    int stepsDown = 0;  ///< Plans to leave out, for workers that the system killed for memory.
    int recoveries = 0; ///< So far.
};

/// Answers with a `ProfileEvent`.
struct ProbeJob {
    static constexpr std::string_view name = "probe";
    ProbeConfig config;
    bool allowsCpuFallback = false; ///< If its card turns out to be unusable.
};

/// The frames of a video from the one with that number on.
struct VideoFrames {
    Path file;
    std::int64_t first = 0;
    Path programs; ///< Where `headroom-video` is, which is not beside a CUDA archive's worker.
};

/// Answers with one `DetectionsEvent` per image or frame, in order.
struct PredictJob {
    static constexpr std::string_view name = "predict";
    ModelSource model;
    std::vector<Path> images;
    ScoreCutoff cutoff;
    PredictionResources resources;  ///< A worker must be given a device.
    bool allowsCpuFallback = false; ///< If that is a card, and turns out to be unusable.
    bool timed = false; ///< One image at a time with none read ahead, so that `seconds` is its own.
    std::optional<VideoFrames> video; ///< In place of `images`.

    /// Leaves out the first images or frames.
    void skip(std::ptrdiff_t count)
    {
        if (video)
            video->first += count;
        else
            images.erase(images.begin(), images.begin() + count);
    }
};

struct PromptedImage {
    Path file;
    std::optional<Box> window;   ///< The whole pixels that the model looks at, if not all.
    std::vector<Prompt> prompts; ///< With none, the image is only encoded for later.
};

/// Answers with one `DetectionsEvent` per image, with a mask for each prompt. The worker keeps the
/// latest few encodings, and goes on with one that was stopped half-way.
struct SegmentJob {
    static constexpr std::string_view name = "segment";
    Path weights;
    PixelMapping mapping;
    std::vector<PromptedImage> images;
    PredictionResources resources; ///< As in `PredictJob`.
    bool allowsCpuFallback = false;

    void skip(std::ptrdiff_t count) { images.erase(images.begin(), images.begin() + count); }
};

/// An image that the quick model learns from.
struct QuickExample {
    Path file;
    Size size;
    std::vector<Detection> objects; ///< Boxes, with no scores.
    std::vector<Box> ignored;
    /// If there are any, the image has no labels, and only these are known to be background.
    std::vector<Box> rejected;
};

/// Learns a quick model on the CPU, and writes `model.file` with a `QuickScore` as its metadata.
/// With too few examples for that, it only caches their features.
struct LearnJob {
    static constexpr std::string_view name = "learn";
    ModelSource model;
    std::vector<QuickExample> examples; ///< The most important first.
};

/// Writes a model into a file. An ONNX file has the raw form if the source has a canvas.
struct ExportJob {
    static constexpr std::string_view name = "export";
    ModelSource source;
    double threshold = 0; ///< For an ONNX file.
    Path file;
    bool onnx = true; ///< Or else safetensors.
    bool fp16 = false;
};

/// Answers with a `SystemEvent`.
struct SystemJob {
    static constexpr std::string_view name = "system";
};

/// Tries out the memory cap, recovery and mixed precision, and answers with a `CheckEvent` for
/// each.
struct CheckJob {
    static constexpr std::string_view name = "check";
    Profile profile; ///< It also names the model and the device.
};

using Job = std::variant<TrainJob, ProbeJob, PredictJob, SegmentJob, LearnJob, ExportJob, SystemJob,
                         CheckJob>;

} // namespace headroom

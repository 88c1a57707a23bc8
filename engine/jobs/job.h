#pragma once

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

/// Answers with one `DetectionsEvent` per image, in order.
struct PredictJob {
    static constexpr std::string_view name = "predict";
    ModelSource model;
    std::vector<Path> images;
    ScoreCutoff cutoff;
    PredictionResources resources;  ///< A worker must be given a device.
    bool allowsCpuFallback = false; ///< If that is a card, and turns out to be unusable.
    bool timed = false; ///< One image at a time with none read ahead, so that `seconds` is its own.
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

using Job = std::variant<TrainJob, ProbeJob, PredictJob, ExportJob, SystemJob, CheckJob>;

} // namespace headroom

#pragma once

#include "engine/catalogue/model_description.h"
#include "engine/options/resources.h"
#include "engine/planning/profile.h"
#include "engine/postprocessing/detection.h"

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
    Path checkpoint;
    std::vector<Path> images;
    ScoreCutoff cutoff;
    bool readyMade = false; ///< `checkpoint` holds the published weights of `readyMadeModel()`.
    std::optional<Levels> levels; ///< For that model, which has none of its own.

    /// What every input is padded to, as for the raw form of an export.
    std::optional<Size> canvas;
    Path exported;          ///< An ONNX file of this model, to be run in its place.
    bool asWritten = false; ///< That file keeps its own threshold.

    PredictionResources resources;  ///< A worker must be given one device: "cpu" or "cuda:N".
    bool allowsCpuFallback = false; ///< If that card turns out to be unusable.
    bool timed = false; ///< One image at a time with none read ahead, so that `seconds` is its own.

    std::vector<std::string> classes; ///< If any, what the checkpoint's classes are called by now.

    ModelDescription model() const;
};

/// Writes the model that `source` predicts with. An ONNX file takes its threshold too, and has the
/// raw form if it has a canvas.
struct ExportJob {
    static constexpr std::string_view name = "export";
    PredictJob source;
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

void writeJob(const Path& file, const Job& job);
Job readJob(const Path& file);

/// The control message, a line on the worker's standard input. The input's end means the same.
inline constexpr std::string_view stopMessage = R"({"control":"stop"})";

} // namespace headroom

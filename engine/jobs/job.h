#pragma once

#include "engine/catalogue/model_description.h"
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
    Subject subject;
    bool cpuWillDo = false; ///< If the subject's card turns out to be unusable.
};

/// Answers with one `DetectionsEvent` per image, in order.
struct PredictJob {
    static constexpr std::string_view name = "predict";
    Path checkpoint;
    std::vector<Path> images;
    double threshold = 0;
    bool readyMade = false; ///< `checkpoint` holds the published weights of `readyMadeModel()`.
    std::optional<Levels> levels; ///< For that model, which has none of its own.

    ModelDescription model() const;
};

/// Answers with a `SystemEvent`.
struct SystemJob {
    static constexpr std::string_view name = "system";
};

using Job = std::variant<TrainJob, ProbeJob, PredictJob, SystemJob>;

void writeJob(const Path& file, const Job& job);
Job readJob(const Path& file);

/// The control message, a line on the worker's standard input. The input's end means the same.
inline constexpr std::string_view stopMessage = R"({"control":"stop"})";

} // namespace headroom

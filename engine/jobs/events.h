#pragma once

#include "engine/core/error.h"
#include "engine/core/units.h"
#include "engine/metrics/scores.h"
#include "engine/planning/profile.h"
#include "engine/postprocessing/detection.h"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// What a worker reports. docs/runs.md describes the JSON form, on which outside scripts rely.
namespace headroom {

struct WorkerEvent {
    static constexpr std::string_view name = "worker";
    std::int64_t pid = 0;
};

/// Training begins, or goes on with other settings, after `step`. Earlier events for later steps
/// are void.
struct StartEvent {
    static constexpr std::string_view name = "start";
    std::int64_t step = 0;
    std::int64_t totalSteps = 0;
    DeviceList device{DeviceId::cpu()};
    int microBatch = 0;
    int threads = 0;
    Precision precision = Precision::Fp32;
    bool recompute = false;
    Bytes budget = 0;
    Bytes predictedPeak = 0;
};

struct StepEvent {
    static constexpr std::string_view name = "step";
    std::int64_t step = 0;
    double epoch = 0;
    double loss = 0;
    std::map<std::string, double> losses;
    double learningRate = 0;
    double gradientNorm = 0;
    int microBatch = 0;
    Bytes memory = 0;
    double seconds = 0;
    double secondsLeft = 0;
    Bytes budget = 0;
    Bytes predictedPeak = 0;
    Bytes foreign = 0;      ///< What other programs hold on the device.
    double waitSeconds = 0; ///< The part of `seconds` that was spent waiting for samples.
};

/// A step that changed nothing, because its loss or gradient was not finite.
struct SkipEvent {
    static constexpr std::string_view name = "skip";
    std::int64_t step = 0;
    std::string cause;
};

struct ValidationEvent {
    static constexpr std::string_view name = "validation";
    std::int64_t step = 0;
    double epoch = 0;
    Metrics metrics;
    bool best = false;
    bool rough = false; ///< See `Scores::areRough`.
};

/// What a validation found in one of its first few images.
struct PreviewEvent {
    static constexpr std::string_view name = "preview";
    std::int64_t step = 0;
    Path file;
    Size size;
    std::vector<Detection> detections;
    std::vector<std::string> classes; ///< Of each detection.
};

struct CheckpointEvent {
    static constexpr std::string_view name = "checkpoint";
    std::int64_t step = 0;
};

/// Work has failed and is done again.
struct RecoveryEvent {
    static constexpr std::string_view name = "recovery";
    std::int64_t step = 0;
    std::string cause;
    std::string action;
};

/// The user's changes hold from `step` on.
struct AdjustEvent {
    static constexpr std::string_view name = "adjust";
    std::int64_t step = 0;
    std::string message;
};

/// The run goes on without an image.
struct LostImageEvent {
    static constexpr std::string_view name = "lost_image";
    std::int64_t step = 0;
    Path file;
    std::string message;
};

/// The run waits for room on its disk, for its images, or for the user.
struct PauseEvent {
    static constexpr std::string_view name = "pause";
    std::int64_t step = 0;
    std::string message;
};

/// The worker does not hang. Only its supervisor sees this.
struct PulseEvent {
    static constexpr std::string_view name = "pulse";
};

/// The worker asks its supervisor to pause the run, or to end that pause. Only the supervisor sees
/// this, and it answers through the run's `Control`.
struct PauseRequestEvent {
    static constexpr std::string_view name = "pause_request";
    bool paused = false;
};

/// The end of a request that has not failed.
struct DoneEvent {
    static constexpr std::string_view name = "done";
};

/// The steps are carried out in another way than before.
struct PlanEvent {
    static constexpr std::string_view name = "plan";
    std::string message;
};

struct NoticeEvent {
    static constexpr std::string_view name = "notice";
    std::string message;
};

enum class RunStatus { Finished, Stopped, Failed };
std::string nameOf(RunStatus status);

struct EndEvent {
    static constexpr std::string_view name = "end";
    RunStatus status = RunStatus::Failed;
    std::int64_t steps = 0;
    double imagesPerSecond = 0;
    Bytes peakMemory = 0;
    std::string message;
    Bytes predictedPeak = 0;
    int recoveries = 0;
    bool outOfMemory = false; ///< That is why it failed.
    std::vector<Path> lostImages;
};

struct DetectionsEvent {
    static constexpr std::string_view name = "detections";
    Size size;
    std::vector<Detection> detections;
    std::string problem;    ///< Why the image could not be read, if it could not.
    double seconds = 0;     ///< From its pixels to its boxes.
    double timeInVideo = 0; ///< Of a frame, in seconds.
};

/// How far a job is that has no answer for each of its steps.
struct ProgressEvent {
    static constexpr std::string_view name = "progress";
    std::string activity;
    std::int64_t done = 0;
    std::int64_t total = 0;
};

struct ProfileEvent {
    static constexpr std::string_view name = "profile";
    Profile profile;
};

struct DeviceInfo {
    std::string name;
    std::string description;
    Bytes total = 0;
    Bytes free = 0;
};

struct SystemEvent {
    static constexpr std::string_view name = "system";
    std::vector<DeviceInfo> devices;
    std::map<std::string, std::string> versions;
    std::vector<std::string> problems;
};

/// One part of the self-test.
struct CheckEvent {
    static constexpr std::string_view name = "check";
    enum class Outcome { Passed, Failed, Skipped };

    std::string subject;
    Outcome outcome = Outcome::Failed;
    std::string detail; ///< What was measured, or went wrong.

    /// `check` returns the detail, or throws.
    static CheckEvent of(std::string subject, const std::function<std::string()>& check);
};

std::string nameOf(CheckEvent::Outcome outcome);

/// An `Error` on its way from the worker to its supervisor.
struct ErrorEvent {
    static constexpr std::string_view name = "error";
    Error::Kind kind = Error::Kind::Failed;
    std::string cause;
    Path file;
    std::string advice;

    static ErrorEvent from(const Error& error);
    Error toError() const;
};

using Event =
    std::variant<WorkerEvent, StartEvent, StepEvent, SkipEvent, ValidationEvent, PreviewEvent,
                 CheckpointEvent, RecoveryEvent, AdjustEvent, LostImageEvent, PauseEvent,
                 PulseEvent, PlanEvent, NoticeEvent, EndEvent, DetectionsEvent, ProgressEvent,
                 ProfileEvent, SystemEvent, CheckEvent, ErrorEvent, PauseRequestEvent, DoneEvent>;
using EventSink = std::function<void(const Event&)>;

/// One line of JSON, with its line end.
std::string toLine(const Event& event);

/// Empty for a line that is torn, or is no event that this release knows.
std::optional<Event> parseEvent(std::string_view line);

} // namespace headroom

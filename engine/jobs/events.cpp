#include "engine/jobs/events.h"

#include "engine/dataset/dataset_json.h"
#include "engine/jobs/tagged_json.h"
#include "engine/planning/profile_json.h"

namespace headroom {
namespace {

// Each `describeFields` names a type's keys once, for writing and reading alike.

void describeFields(WorkerEvent& event, auto field)
{
    field("pid", event.pid);
}

void describeFields(StartEvent& event, auto field)
{
    field("step", event.step);
    field("total_steps", event.totalSteps);
    field("device", event.device);
    field("micro_batch", event.microBatch);
    field("threads", event.threads);
    field("precision", event.precision);
    field("recompute", event.recompute);
    field("budget_bytes", event.budget);
    field("predicted_peak_bytes", event.predictedPeak);
}

void describeFields(StepEvent& event, auto field)
{
    field("step", event.step);
    field("epoch", event.epoch);
    field("loss", event.loss);
    field("losses", event.losses);
    field("learning_rate", event.learningRate);
    field("gradient_norm", event.gradientNorm);
    field("micro_batch", event.microBatch);
    field("memory_bytes", event.memory);
    field("seconds", event.seconds);
    field("seconds_left", event.secondsLeft);
    field("budget_bytes", event.budget);
    field("predicted_peak_bytes", event.predictedPeak);
    field("other_programs_bytes", event.foreign);
    field("wait_seconds", event.waitSeconds);
}

void describeFields(SkipEvent& event, auto field)
{
    field("step", event.step);
    field("cause", event.cause);
}

void describeFields(PreviewEvent& event, auto field)
{
    field("step", event.step);
    field("file", event.file);
    field("size", event.size);
    field("detections", event.detections);
    field("classes", event.classes);
}

void describeFields(CheckpointEvent& event, auto field)
{
    field("step", event.step);
}

void describeFields(RecoveryEvent& event, auto field)
{
    field("step", event.step);
    field("cause", event.cause);
    field("action", event.action);
}

void describeFields(AdjustEvent& event, auto field)
{
    field("step", event.step);
    field("message", event.message);
}

void describeFields(LostImageEvent& event, auto field)
{
    field("step", event.step);
    field("file", event.file);
    field("message", event.message);
}

void describeFields(PauseEvent& event, auto field)
{
    field("step", event.step);
    field("message", event.message);
}

void describeFields(PauseRequestEvent& event, auto field)
{
    field("paused", event.paused);
}

void describeFields(ProfileEvent& event, auto field)
{
    field("profile", event.profile);
}

void describeFields(PlanEvent& event, auto field)
{
    field("message", event.message);
}

void describeFields(NoticeEvent& event, auto field)
{
    field("message", event.message);
}

void describeFields(EndEvent& event, auto field)
{
    field("status", event.status);
    field("steps", event.steps);
    field("images_per_second", event.imagesPerSecond);
    field("peak_bytes", event.peakMemory);
    field("predicted_peak_bytes", event.predictedPeak);
    field("recoveries", event.recoveries);
    field("out_of_memory", event.outOfMemory);
    field("message", event.message);
    field("lost_images", event.lostImages);
}

void describeFields(DetectionsEvent& event, auto field)
{
    field("size", event.size);
    field("detections", event.detections);
    field("problem", event.problem);
    field("seconds", event.seconds);
    field("time_in_video", event.timeInVideo);
}

void describeFields(ProgressEvent& event, auto field)
{
    field("activity", event.activity);
    field("done", event.done);
    field("total", event.total);
}

void describeFields(DeviceInfo& device, auto field)
{
    field("name", device.name);
    field("description", device.description);
    field("total_bytes", device.total);
    field("free_bytes", device.free);
}

void describeFields(SystemEvent& event, auto field)
{
    field("devices", event.devices);
    field("versions", event.versions);
    field("problems", event.problems);
}

void describeFields(CheckEvent& event, auto field)
{
    field("subject", event.subject);
    field("outcome", event.outcome);
    field("detail", event.detail);
}

void describeFields(ErrorEvent& event, auto field)
{
    field("kind", event.kind);
    field("cause", event.cause);
    field("file", event.file);
    field("advice", event.advice);
}

template <typename Type>
concept Described = requires(Type& value) { describeFields(value, nullptr); };

} // namespace

NLOHMANN_JSON_SERIALIZE_ENUM(RunStatus, {{RunStatus::Failed, "failed"},
                                         {RunStatus::Finished, "finished"},
                                         {RunStatus::Stopped, "stopped"}})

template <Described Type>
void to_json(Json& json, Type value)
{
    describeFields(value, [&json](const char* key, const auto& member) { json[key] = member; });
}

template <Described Type>
void from_json(const Json& json, Type& value)
{
    // Keys are only ever added at the end of a type's list, and an older log lacks those.
    bool first = true;
    describeFields(value, [&](const char* key, auto& member) {
        if (std::exchange(first, false) || json.contains(key))
            json.at(key).get_to(member);
    });
}

/// Each metric is a key of its own, and "metrics" lists those keys.
void to_json(Json& json, const ValidationEvent& event)
{
    json = {{"step", event.step},
            {"epoch", event.epoch},
            {"best", event.best},
            {"rough", event.rough},
            {"metrics", Json::array()}};
    for (const auto& [name, value] : event.metrics) {
        json[name] = value;
        json["metrics"].push_back(name);
    }
}

void from_json(const Json& json, ValidationEvent& event)
{
    event = {json.at("step").get<std::int64_t>(),
             json.at("epoch").get<double>(),
             {},
             json.at("best").get<bool>(),
             json.value("rough", false)};
    // The first release logged these two, and no list.
    for (const std::string& name : json.value("metrics", std::vector<std::string>{"ap", "ap50"}))
        event.metrics.push_back({name, json.at(name).get<double>()});
}

std::string nameOf(RunStatus status)
{
    return Json(status).get<std::string>();
}

CheckEvent CheckEvent::of(std::string subject, const std::function<std::string()>& check)
{
    CheckEvent event{std::move(subject)};
    try {
        event.detail = check();
        event.outcome = Outcome::Passed;
    } catch (const std::exception& exception) {
        const Error error = Error::from(exception);
        if (error.kind() == Error::Kind::Cancelled)
            throw;
        event.detail = error.what();
    }
    return event;
}

std::string nameOf(CheckEvent::Outcome outcome)
{
    if (outcome == CheckEvent::Outcome::Skipped)
        return "skipped";
    return outcome == CheckEvent::Outcome::Passed ? "passed" : "failed";
}

ErrorEvent ErrorEvent::from(const Error& error)
{
    return {error.kind(), error.cause(), error.file(), error.advice()};
}

Error ErrorEvent::toError() const
{
    return {kind, cause, file, advice};
}

std::string toLine(const Event& event)
{
    return toText(toTagged(event, "event")) + '\n';
}

std::optional<Event> parseEvent(std::string_view line)
{
    try {
        return fromTagged<Event>(parseJson(line, {}), "event");
    } catch (const Error&) {
        return std::nullopt;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

} // namespace headroom

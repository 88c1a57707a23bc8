#include "engine/jobs/protocol.h"

#include "engine/catalogue/model_description_json.h"
#include "engine/core/version.h"
#include "engine/dataset/dataset_json.h"
#include "engine/jobs/tagged_json.h"
#include "engine/planning/profile_json.h"

#include <charconv>

namespace headroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Control, stop, paused, adjustments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScoreCutoff, least, uncapped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelSource, format, file, description, canvas, onnxCutoff,
                                   backbone)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PredictionResources, device, memory)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainJob, run, profile, stepsDown, recoveries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeJob, config, allowsCpuFallback)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VideoFrames, file, first, programs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PredictJob, model, images, cutoff, resources, allowsCpuFallback,
                                   timed, video)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PixelMapping, levels, bands)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Prompt, box, inside, outside)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PromptedImage, file, window, prompts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SegmentJob, weights, mapping, images, resources,
                                   allowsCpuFallback)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(QuickExample, file, size, objects, ignored, rejected)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LearnJob, model, examples)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExportJob, source, threshold, file, onnx, fp16)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckJob, profile)

std::string toLine(const Request& request)
{
    Json json{{"release", productVersion()}, {"id", request.id}, {"control", request.control}};
    if (request.job)
        json["job"] = toTagged(*request.job, "job");
    return toAscii(json) + '\n';
}

std::string toLine(const Reply& reply)
{
    return std::to_string(reply.id) + ' ' + toLine(reply.event);
}

Request parseRequest(std::string_view line)
{
    const Json json = parseJson(line, {});
    return readingJson({}, [&json] {
        if (json.at("release") != productVersion())
            throw failure("headroom-worker belongs to another release than this program", {},
                          "install Headroom again");
        return Request{json.at("id").get<RequestId>(),
                       json.contains("job") ? fromTagged<Job>(json["job"], "job") : std::nullopt,
                       json.at("control").get<Control>()};
    });
}

std::optional<Reply> parseReply(std::string_view line)
{
    RequestId id = 0;
    const std::string_view number = line.substr(0, line.find(' '));
    const bool isNumbered =
        std::from_chars(number.data(), number.data() + number.size(), id).ec == std::errc();
    std::optional<Event> event = isNumbered ? parseEvent(line.substr(number.size())) : std::nullopt;
    return event ? std::optional(Reply{id, std::move(*event)}) : std::nullopt;
}

} // namespace headroom

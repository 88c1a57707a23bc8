#include "engine/jobs/job.h"

#include "engine/catalogue/catalogue.h"
#include "engine/catalogue/coco_classes.h"
#include "engine/core/version.h"
#include "engine/dataset/dataset_json.h"
#include "engine/jobs/tagged_json.h"
#include "engine/planning/profile_json.h"
#include "engine/system/files.h"

namespace headroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainJob, run, profile, stepsDown, recoveries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeJob, config, allowsCpuFallback)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScoreCutoff, least, uncapped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckJob, profile)

void to_json(Json& json, const PredictJob& job)
{
    json = {{"checkpoint", job.checkpoint},
            {"images", job.images},
            {"cutoff", job.cutoff},
            {"readyMade", job.readyMade},
            {"levels", job.levels},
            {"exported", job.exported},
            {"asWritten", job.asWritten},
            {"device", job.resources.device},
            {"cpuWillDo", job.allowsCpuFallback},
            {"timed", job.timed},
            {"classes", job.classes}};
    if (job.resources.memory)
        json["memory"] = *job.resources.memory;
    if (job.canvas)
        json["canvas"] = {job.canvas->width, job.canvas->height};
}

void from_json(const Json& json, PredictJob& job)
{
    job = {json.at("checkpoint").get<Path>(),
           json.at("images").get<std::vector<Path>>(),
           json.at("cutoff").get<ScoreCutoff>(),
           json.at("readyMade").get<bool>(),
           json.at("levels").get<std::optional<Levels>>(),
           {},
           json.at("exported").get<Path>(),
           json.at("asWritten").get<bool>(),
           {json.at("device").get<std::string>()},
           json.at("cpuWillDo").get<bool>(),
           json.at("timed").get<bool>(),
           json.at("classes").get<std::vector<std::string>>()};
    if (const auto memory = json.find("memory"); memory != json.end())
        job.resources.memory = memory->get<Bytes>();
    if (const auto canvas = json.find("canvas"); canvas != json.end())
        job.canvas = {canvas->at(0).get<int>(), canvas->at(1).get<int>()};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExportJob, source, file, onnx, fp16)

ModelDescription PredictJob::model() const
{
    constexpr InputView asPublished{800};
    if (readyMade)
        return {readyMadeModel().name, cocoClasses(), asPublished, true, levels};
    ModelDescription description = ModelDescription::of(SafetensorsReader(checkpoint));
    if (!classes.empty())
        description.classes = classes;
    return description;
}

void writeJob(const Path& file, const Job& job)
{
    Json json = toTagged(job, "job");
    json["release"] = productVersion();
    writeFile(file, toText(json));
}

Job readJob(const Path& file)
{
    const Json json = readJson(file);
    return readingJson(file, [&] {
        std::optional<Job> job;
        if (json.at("release") == productVersion())
            job = fromTagged<Job>(json, "job");
        if (!job)
            throw failure("headroom-worker is from a different release than this program", {},
                          "install Headroom again");
        return *job;
    });
}

} // namespace headroom

#include "engine/jobs/job.h"

#include "engine/core/files.h"
#include "engine/core/version.h"
#include "engine/jobs/tagged_json.h"
#include "engine/planning/profile_json.h"

namespace headroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainJob, run, profile, stepsDown, recoveries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeJob, subject, cpuWillDo)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PredictJob, checkpoint, images, threshold)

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
            throw failure("headroom-worker belongs to another release than this program", {},
                          "install Headroom again");
        return *job;
    });
}

} // namespace headroom

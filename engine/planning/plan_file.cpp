#include "engine/planning/plan_file.h"

#include "engine/options/options_json.h"
#include "engine/system/files.h"
#include "engine/text/json.h"

#include <algorithm>

namespace headroom {
namespace {

constexpr int formatVersion = 1;

} // namespace

void writePlan(const Path& file, const Plan& plan)
{
    const Json json{{"version", formatVersion},
                    {"device", plan.device},
                    {"precision", plan.precision},
                    {"micro_batch", plan.microBatch},
                    {"recompute", plan.recompute},
                    {"offload", nameOf(plan.offload)},
                    {"threads", plan.threads},
                    {"loader_threads", plan.loaderThreads},
                    {"loader_depth", plan.loaderDepth},
                    {"cache_bytes", plan.cache},
                    {"head_batch", plan.headBatch},
                    {"channels_last", plan.channelsLast},
                    {"validation_batch", plan.validationBatch},
                    {"validation_depth", plan.validationDepth},
                    {"background_save", plan.backgroundSave}};
    writeFile(file, toText(json, 2) + '\n');
}

std::optional<Plan> readPlanIfAny(const Path& file)
{
    if (!fs::exists(file))
        return std::nullopt;
    const Json json = Json::parse(readFile(file), nullptr, /*allow_exceptions=*/false);
    try {
        requireKnownVersion(json.at("version").get<int>(), formatVersion, file);
        Plan plan{.device = json.at("device").get<DeviceList>(),
                  .precision = json.at("precision").get<Precision>(),
                  .microBatch = json.at("micro_batch").get<int>(),
                  .recompute = json.value("recompute", false),
                  .threads = json.at("threads").get<int>(),
                  .loaderThreads = json.at("loader_threads").get<int>(),
                  .loaderDepth = json.value("loader_depth", 1),
                  .cache = json.value("cache_bytes", Bytes{0}),
                  .headBatch = json.value("head_batch", 1),
                  .channelsLast = json.value("channels_last", true),
                  .validationBatch = json.value("validation_batch", 1),
                  .validationDepth = json.value("validation_depth", 0),
                  .backgroundSave = json.value("background_save", false)};
        for (const Offload offload : {Offload::Average, Offload::All}) {
            if (json.value("offload", "") == nameOf(offload))
                plan.offload = offload;
        }
        if (std::min({plan.microBatch, plan.headBatch, plan.threads, plan.loaderThreads,
                      plan.loaderDepth, plan.validationBatch}) < 1)
            return std::nullopt;
        return plan;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

} // namespace headroom

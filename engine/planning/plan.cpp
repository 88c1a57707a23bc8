#include "engine/planning/plan.h"

#include "engine/core/files.h"
#include "engine/core/json.h"

#include <algorithm>
#include <format>

namespace headroom {
namespace {

constexpr int formatVersion = 1;

/// A pass over more pixels than this takes more memory and is hardly faster on a CPU.
constexpr int pixelsPerPass = 8 * 320 * 320;

int microBatchFor(int batch, Size canvas)
{
    const int most = std::clamp(pixelsPerPass / (canvas.width * canvas.height), 1, batch);
    const int passes = (batch + most - 1) / most;
    return (batch + passes - 1) / passes;
}

} // namespace

Plan choosePlan(const Settings& settings, Size canvas, int cores)
{
    return {.microBatch =
                std::min(settings.microBatch.value_or(microBatchFor(settings.batch, canvas)),
                         settings.batch),
            .threads = settings.threads.value_or(cores),
            .loaderThreads = settings.loaderThreads.value_or(std::clamp(cores / 2, 1, 8))};
}

Plan revisePlan(Plan stored, const Settings& settings, const Overrides& overrides, Size canvas,
                int cores)
{
    const Plan fresh = choosePlan(settings, canvas, cores);
    if (overrides.contains("micro-batch"))
        stored.microBatch = fresh.microBatch;
    if (overrides.contains("loader-threads"))
        stored.loaderThreads = fresh.loaderThreads;
    if (overrides.contains("threads") || (stored.threads > cores && stored.threads > fresh.threads))
        stored.threads = fresh.threads;
    return stored;
}

std::vector<std::string> describeChanges(const Plan& before, const Plan& after)
{
    std::vector<std::string> changes;
    const auto compare = [&](std::string_view name, auto member) {
        if (before.*member != after.*member)
            changes.push_back(std::format("{} from {} to {}", name, before.*member, after.*member));
    };
    compare("device", &Plan::device);
    compare("precision", &Plan::precision);
    compare("micro-batch", &Plan::microBatch);
    compare("threads", &Plan::threads);
    compare("loader threads", &Plan::loaderThreads);
    return changes;
}

void writePlan(const Path& file, const Plan& plan)
{
    const Json json{{"version", formatVersion},    {"device", plan.device},
                    {"precision", plan.precision}, {"micro_batch", plan.microBatch},
                    {"threads", plan.threads},     {"loader_threads", plan.loaderThreads}};
    writeFile(file, toText(json, 2) + '\n');
}

Plan readPlan(const Path& file)
{
    const Json json = readJson(file);
    return readingJson(file, [&] {
        requireKnownVersion(json.at("version").get<int>(), formatVersion, file);
        Plan plan{json.at("device").get<std::string>(), json.at("precision").get<std::string>(),
                  json.at("micro_batch").get<int>(), json.at("threads").get<int>(),
                  json.at("loader_threads").get<int>()};
        if (std::min({plan.microBatch, plan.threads, plan.loaderThreads}) < 1)
            throw badInput("this plan holds a count below 1", file, "delete it to plan anew");
        return plan;
    });
}

} // namespace headroom

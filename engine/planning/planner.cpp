#include "engine/planning/planner.h"

#include "engine/text/phrases.h"

#include <algorithm>
#include <cmath>

namespace headroom {
namespace {

/// A pass over more pixels than this takes more memory and is hardly faster.
constexpr std::int64_t ampleOnCpu = std::int64_t{8} * 320 * 320;
constexpr std::int64_t ampleOnCard = std::int64_t{32} * 640 * 640;
constexpr std::int64_t mostInValidationPass = 32;

/// `values` run from most memory to least.
template <typename Value, typename Name>
std::vector<Value> allowed(std::vector<Value> values, const std::string& pin, Planner::Pins pins,
                           Name name)
{
    const auto pinned = std::ranges::find(values, pin, name);
    if (pinned == values.end())
        return values;
    return {pinned, pins == Planner::Pins::Kept ? pinned + 1 : values.end()};
}

Memory within(Memory supply, std::optional<Bytes> memory, bool onCard, double marginShare)
{
    const auto lessMargin = [marginShare](Bytes free) {
        const auto margin = static_cast<double>(std::clamp(free / 12, 64 * mebibyte, 2 * gibibyte));
        return std::max<Bytes>(free - std::llround(marginShare * margin), 0);
    };
    const Bytes device = std::min(lessMargin(supply.device), memory.value_or(supply.device));
    return {device, onCard ? lessMargin(supply.host) : device};
}

/// Each plan with its whole micro-batch in the head at once, then half of it, and so on down to
/// one. The CPU has no launches to save, and its result is exact only one image at a time.
std::vector<Plan> withHeadBatches(const std::vector<Plan>& plans, bool channelsLast)
{
    std::vector<Plan> all;
    for (Plan plan : plans) {
        plan.channelsLast = channelsLast;
        for (plan.headBatch = plan.microBatch; plan.headBatch > 1;
             plan.headBatch = (plan.headBatch + 1) / 2)
            all.push_back(plan);
        all.push_back(plan);
    }
    return all;
}

} // namespace

Memory limitWithin(Memory supply, std::optional<Bytes> memory, bool onCard)
{
    return within(supply, memory, onCard, 0.25);
}

Planner::Planner(Profile profile, const Workload& work, Settings settings)
    : m_profile(std::move(profile)), m_work(work), m_settings(std::move(settings))
{
}

Memory Planner::budgetFrom(Memory supply) const
{
    return within(supply, m_settings.memory, m_profile.onCard, m_settings.memory ? 0.5 : 1);
}

Memory Planner::limitFrom(Memory supply) const
{
    return limitWithin(supply, m_settings.memory, m_profile.onCard);
}

Forecast Planner::forecast(const Plan& plan) const
{
    return forecastOf(plan, m_profile, m_work, m_settings);
}

bool Planner::allows(const Plan& plan) const
{
    const auto keeps = [](const std::string& pin, const std::string& value) {
        return pin == "auto" || pin == value;
    };
    return plan.device == m_profile.config.devices &&
           ComputeMode{plan.precision, plan.channelsLast} == m_profile.mode() &&
           plan.threads == m_profile.config.threads &&
           plan.microBatch ==
               std::min(m_settings.batch, m_settings.microBatch.value_or(plan.microBatch)) &&
           plan.loaderThreads == m_settings.loaderThreads.value_or(plan.loaderThreads) &&
           keeps(m_settings.recompute, plan.recompute ? "on" : "off") &&
           keeps(m_profile.onCard ? m_settings.offload : "off", nameOf(plan.offload));
}

std::optional<Plan> Planner::fastestWithin(Memory budget, Pins pins) const
{
    const std::vector<Plan> plans = candidates(pins);
    Plan caching = plans.front();
    caching.cache = m_work.cacheable + m_work.validation.cacheable;
    const bool caches = isWorthItsMemory(caching, plans.front());

    std::optional<Plan> fastest;
    for (Plan plan : plans) {
        plan.cache = caches ? cacheFor(plan, budget) : 0;
        if (fits(plan, budget) &&
            (!fastest || forecast(plan).stepSeconds < forecast(*fastest).stepSeconds))
            fastest = plan;
    }
    if (!fastest)
        return std::nullopt;
    return withQuickerSaving(withQuickerValidation(*fastest, budget), budget);
}

Plan Planner::smallest(Pins pins) const
{
    return std::ranges::min(candidates(pins), {}, [this](const Plan& plan) {
        const Memory need = forecast(plan).need;
        return std::pair(need.device, need.host);
    });
}

std::vector<int> Planner::microBatches(Pins pins) const
{
    const int batch = m_settings.batch;
    const int replicas = static_cast<int>(m_profile.config.devices.size());
    const std::int64_t ample =
        (m_profile.onCard ? ampleOnCard : ampleOnCpu) / m_work.canvas.pixels();
    const int most = std::min(
        batch, m_settings.microBatch.value_or(static_cast<int>(std::max<std::int64_t>(ample, 1))));

    std::vector<int> sizes;
    if (m_settings.microBatch)
        sizes.push_back(most);
    // Only the smallest size for each number of passes is worth its memory.
    for (int passes = replicas; passes < batch + replicas; passes += replicas) {
        const int size = (batch + passes - 1) / passes;
        if (sizes.empty() ? size <= most : size < sizes.back())
            sizes.push_back(size);
    }
    if (m_settings.microBatch && pins == Pins::Kept)
        sizes.resize(1);
    return sizes;
}

std::vector<Plan> Planner::candidates(Pins pins) const
{
    const ProbeConfig& config = m_profile.config;
    const int loaderThreads =
        m_settings.loaderThreads.value_or(std::clamp(config.threads / 2, 1, 8));
    const int leastLoaderThreads = pins == Pins::Kept ? m_settings.loaderThreads.value_or(1) : 1;
    const auto recomputes =
        allowed<std::string>({"off", "on"}, m_settings.recompute, pins, std::identity());
    const std::vector<Offload> offloads =
        m_profile.onCard
            ? allowed<Offload>({Offload::Off, Offload::Average, Offload::All}, m_settings.offload,
                               pins, [](Offload offload) { return nameOf(offload); })
            : std::vector{Offload::Off};

    std::vector<Plan> plans;

    for (const int microBatch : microBatches(pins)) {
        const int round = microBatch * static_cast<int>(config.devices.size());
        for (const std::string& recompute : recomputes) {
            for (const Offload offload : offloads) {
                for (const auto& [threads, depth] :
                     {std::pair{loaderThreads, round + loaderThreads},
                      {leastLoaderThreads, round + leastLoaderThreads},
                      {leastLoaderThreads, leastLoaderThreads}})
                    plans.push_back({config.devices, m_profile.mode().precision, microBatch,
                                     recompute == "on", offload, config.threads, threads, depth});
            }
        }
    }
    return m_profile.onCard ? withHeadBatches(plans, m_profile.mode().channelsLast) : plans;
}

Bytes Planner::cacheFor(const Plan& plan, Memory budget) const
{
    // Memory that the user has not set aside is shared with their other programs.
    const double share = m_settings.memory && !m_profile.onCard ? 0.98 : 0.5;
    const Bytes spare =
        std::llround(share * static_cast<double>(budget.host - forecast(plan).need.host));
    const Bytes all = m_work.cacheable + m_work.validation.cacheable;
    return spare >= all ? all : std::max<Bytes>(spare - spare % m_work.cacheUnit, 0);
}

bool Planner::isWorthItsMemory(const Plan& larger, const Plan& plan) const
{
    // A card leaves the host's memory and cores idle. On the CPU they are what the run costs.
    constexpr double leastGain = 0.02;
    return m_profile.onCard || forecast(larger).seconds < (1 - leastGain) * forecast(plan).seconds;
}

Plan Planner::withQuickerValidation(const Plan& plan, Memory budget) const
{
    const Workload::Validation& validation = m_work.validation;
    const std::int64_t ample = (m_profile.onCard ? ampleOnCard : ampleOnCpu) /
                               std::max<std::int64_t>(validation.mostPixels, 1);
    const std::int64_t most = std::clamp<std::int64_t>(ample, 1, mostInValidationPass);
    const Bytes workspace = forecast(plan).parts.workspace;

    // A pass may use the tensors' memory that the steps need anyway, and no more.
    for (std::int64_t passes = (validation.mostAtOnce + most - 1) / most;; passes *= 2) {
        Plan quicker = plan;
        quicker.validationBatch = static_cast<int>((validation.mostAtOnce + passes - 1) / passes);
        quicker.validationDepth =
            m_settings.view().isTiled() ? 1 : quicker.validationBatch + plan.loaderThreads;
        if (fits(quicker, budget) && forecast(quicker).parts.workspace <= workspace)
            return isWorthItsMemory(quicker, plan) ? quicker : plan;
        if (quicker.validationBatch == 1)
            return plan;
    }
}

Plan Planner::withQuickerSaving(const Plan& plan, Memory budget) const
{
    Plan quicker = plan;
    quicker.backgroundSave = true;
    return fits(quicker, budget) && isWorthItsMemory(quicker, plan) ? quicker : plan;
}

} // namespace headroom

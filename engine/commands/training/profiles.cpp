#include "engine/commands/training/profiles.h"

#include "engine/catalogue/model_description.h"
#include "engine/commands/machine/devices.h"
#include "engine/commands/runs/weights.h"
#include "engine/jobs/worker_process.h"
#include "engine/planning/cards.h"
#include "engine/planning/profile_json.h"
#include "engine/system/files.h"
#include "engine/system/memory.h"
#include "engine/system/process.h"
#include "engine/text/text.h"

namespace headroom {
namespace {

Path cacheFileFor(const ProbeJob& job, const std::vector<Card>& cards)
{
    std::error_code missing;
    Json key{job.config, job.allowsCpuFallback, workerProgram(),
             fs::file_size(workerProgram(), missing),
             fs::last_write_time(workerProgram(), missing).time_since_epoch().count()};
    for (const Card& card : cards)
        key.push_back(card.uuid + card.driver);
    return cacheFolder() / "profiles" /
           std::format("{:016x}.json", std::hash<std::string>()(toText(key)));
}

Profile measure(const ProbeJob& job, const std::vector<Card>& cards, const Monitor& monitor)
{
    monitor.advance({"Measuring " + job.config.model});
    Profile profile = askWorker<ProfileEvent>(job).at(0).profile;
    try {
        const Path file = cacheFileFor(job, cards);
        createFolder(file.parent_path());
        writeFile(file, toText(profile));
        // This is how a run asks once it has started, when its card has no room for a probe.
        if (profile.onCard) {
            Profile settled = profile;
            settled.config.precision = profile.mode().precision;
            settled.modes.resize(1);
            writeFile(cacheFileFor({settled.config}, cards), toText(settled));
        }
    } catch (const Error& error) {
        monitor.notice(std::format("{} The model will be measured again next time.", error.what()));
    }
    return profile;
}

Profile recalledOrMeasured(const ProbeJob& job, const std::vector<Card>& cards,
                           const Monitor& monitor)
{
    try {
        return readJson(cacheFileFor(job, cards)).get<Profile>();
    } catch (const std::exception&) {
        return measure(job, cards, monitor); // The file is missing or damaged.
    }
}

/// A card that cannot hold even the probe still gets an answer, and the ways to fit.
Profile measuredOrEstimated(const ProbeJob& job, const std::vector<Card>& cards,
                            const Monitor& monitor)
{
    try {
        return recalledOrMeasured(job, cards, monitor);
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::OutOfMemory || !job.config.devices.hasCards())
            throw;
    }
    ProbeJob onCpu{job.config};
    onCpu.config.devices = {DeviceId::cpu()};
    onCpu.config.precision.reset();
    Profile profile = estimatedForCard(recalledOrMeasured(onCpu, {}, monitor));
    profile.config.devices = job.config.devices;
    profile.remark =
        "The GPU has too little free memory to measure this model, so it was measured on the CPU.";
    return profile;
}

} // namespace

Profile profileFor(const Settings& settings, const std::vector<Skeleton>& classes,
                   const Monitor& monitor)
{
    const std::vector<Card> cards = cardsFor(settings.device);
    const CatalogueEntry& model = catalogueEntry(settings.model);
    bool pretrained = settings.weights != "none" && model.pretrained;
    ModelVariant variant{.fineLevel = settings.fineLevel == "on",
                         .shapeStream = settings.shapeStream};
    if (const std::optional<Path> weights = givenWeights(settings)) {
        const std::optional<ModelDescription> earlier = earlierRunIn(*weights, model.name);
        pretrained = !earlier || earlier->pretrainedBackbone;
        variant = earlier ? earlier->variant : variant;
    }
    const TaskKind task = settings.effectiveTask();
    const std::size_t keypoints =
        task == TaskKind::Keypoints ? KeypointChannels::of(classes).names.size() : 0;
    const ProbeJob job{{model.name, pretrained, pretrained ? settings.effectiveFreeze() : 0,
                        static_cast<int>(classes.size()), devicesFor(settings.device, cards),
                        settings.precision, settings.threads.value_or(usableCores()), variant, task,
                        static_cast<int>(keypoints)},
                       !settings.device && !cards.empty()};
    return measuredOrEstimated(job, cards, monitor);
}

Memory availableMemoryFor(const Profile& profile)
{
    const Bytes host = hostMemory().available;
    if (!profile.onCard)
        return {host, host};
    const std::vector<Card> cards = listCards();
    Bytes least = std::numeric_limits<Bytes>::max();
    for (const DeviceId device : profile.config.devices)
        least = std::min(least, cards.at(static_cast<std::size_t>(*device.card)).free);
    return {least, host};
}

} // namespace headroom

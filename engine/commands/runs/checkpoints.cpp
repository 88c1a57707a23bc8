#include "engine/commands/runs/checkpoints.h"

#include "engine/catalogue/model_description.h"
#include "engine/system/platform.h"

#include <format>

namespace headroom {
namespace {

Error withAdvice(const Error& error, std::string advice)
{
    return badInput(error.cause(), error.file(), std::move(advice));
}

std::optional<Error> damageIfThere(const Path& file)
{
    return fs::exists(file) ? damageOf(file) : std::nullopt;
}

Error nothingSound(const Error& damage)
{
    return withAdvice(damage, "the run has no intact checkpoint, so restore one from a backup, or "
                              "train again with the settings in its config.yaml");
}

} // namespace

Path checkpointOf(const Path& run, const Monitor& monitor)
{
    if (fs::is_regular_file(run)) {
        if (const std::optional<Error> damage = damageOf(run))
            throw withAdvice(
                *damage,
                "if it belongs to a run, give the run's folder to use its other checkpoint");
        return absolutePath(run);
    }
    const RunFolder folder = RunFolder::at(run);
    std::optional<Error> damage;
    for (const Path& checkpoint : folder.checkpoints()) {
        if (std::optional<Error> own = damageOf(checkpoint)) {
            damage = std::move(own);
            continue;
        }
        if (damage)
            monitor.notice(withAdvice(*damage, "the run's last checkpoint is used instead").what());
        else if (checkpoint != folder.bestCheckpoint())
            monitor.notice("This run has no best checkpoint yet, so its last one is used.");
        return checkpoint;
    }
    throw damage ? nothingSound(*damage)
                 : badInput("this run has no checkpoint yet", run, "resume it first");
}

void mendCheckpoints(const RunFolder& run, const Monitor& monitor)
{
    const std::optional<Error> ofLast = damageIfThere(run.lastCheckpoint());
    const std::optional<Error> ofBest = damageIfThere(run.bestCheckpoint());
    if (ofLast && ofBest)
        throw nothingSound(*ofLast);
    if (ofBest) {
        monitor.notice(withAdvice(*ofBest, "the next validation replaces it").what());
        removeFile(run.bestCheckpoint());
    } else if (ofLast && fs::exists(run.bestCheckpoint())) {
        monitor.notice(
            withAdvice(*ofLast,
                       std::format("the run continues from its best checkpoint, of step {}",
                                   stepOf(SafetensorsReader(run.bestCheckpoint()))))
                .what());
        copyFile(run.bestCheckpoint(), run.lastCheckpoint());
    } else if (ofLast) {
        monitor.notice(
            withAdvice(*ofLast,
                       "the run has no other checkpoint, so it starts again from the beginning")
                .what());
        removeFile(run.lastCheckpoint());
    }
}

void keepOneCheckpoint(const RunFolder& run, const Monitor& monitor)
{
    if (run.checkpoints().size() < 2)
        return;
    if (checkpointOf(run.path(), monitor) == run.bestCheckpoint())
        removeFile(run.lastCheckpoint());
    else
        replaceFile(run.lastCheckpoint(), run.bestCheckpoint());
}

} // namespace headroom

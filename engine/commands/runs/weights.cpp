#include "engine/commands/runs/weights.h"

#include "engine/commands/runs/checkpoints.h"

#include <format>
#include <map>
#include <mutex>

namespace headroom {
namespace {

bool wantsPublished(const Settings& settings)
{
    return settings.weights == "auto" || settings.weights == "pretrained";
}

Path givenPath(const Settings& settings)
{
    return absolutePath(pathFromUtf8(settings.weights));
}

} // namespace

Path downloadWeights(const PublishedWeights& weights, const Monitor& monitor,
                     std::string_view otherwise)
{
    const Hub hub = Hub::fromEnvironment();
    const HubFile& file = weights.file;
    try {
        return hub.fetch(file, monitor);
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Offline)
            throw;
        throw Error(error.kind(), error.cause(), {},
                    std::format("either download {} on another machine and {}", hub.urlOf(file),
                                otherwise));
    }
}

bool tryToGetWeights(const CatalogueEntry& model, const Monitor& monitor)
{
    using Clock = std::chrono::steady_clock;
    // The window asks again at every change of a setting.
    static std::mutex guard;
    static std::map<std::string, Clock::time_point> nextAttempts;

    Hub hub = Hub::fromEnvironment();
    hub.attemptsWithoutProgress = 1;
    const HubFile& file = model.pretrained.value().file;
    if (fs::exists(hub.pathOf(file)))
        return true;
    const Clock::time_point start = Clock::now();
    if (const std::scoped_lock lock(guard);
        start < std::max(nextAttempts[hub.endpoint], nextAttempts[hub.urlOf(file)]))
        return false;
    try {
        hub.fetch(file, monitor);
        return true;
    } catch (const Error& error) {
        if (error.kind() == Error::Kind::Cancelled)
            throw;
        if (error.kind() != Error::Kind::Offline)
            monitor.notice(error.what());
    }
    // A hub that took long to fail would do so for its other files too.
    const bool wasSlow = Clock::now() - start > std::chrono::seconds(20);
    const std::scoped_lock lock(guard);
    nextAttempts[wasSlow ? hub.endpoint : hub.urlOf(file)] = Clock::now() + std::chrono::minutes(3);
    return false;
}

std::optional<Path> givenWeights(const Settings& settings)
{
    if (wantsPublished(settings) || settings.weights == "none")
        return std::nullopt;
    const Path given = givenPath(settings);
    return fs::is_directory(given) ? checkpointOf(given, {}) : given;
}

std::optional<Path> findInitialWeights(Settings& settings, const Monitor& monitor)
{
    const CatalogueEntry& model = catalogueEntry(settings.model);
    if (settings.weights == "none" || (settings.weights == "auto" && !model.pretrained)) {
        monitor.notice(settings.model + " starts from random weights.");
        return std::nullopt;
    }
    if (!wantsPublished(settings)) {
        Path file = checkpointOf(givenPath(settings), monitor);
        settings.weights = toUtf8(file);
        return file;
    }
    if (!model.pretrained)
        throw badInput(settings.model + " has no pretrained weights", {},
                       "set the initial weights to auto to train it from scratch (--weights auto)");
    return downloadWeights(*model.pretrained, monitor,
                           "choose that file as the initial weights (--weights FILE), or train "
                           "fcos-nano, which needs no download (--model fcos-nano)");
}

} // namespace headroom

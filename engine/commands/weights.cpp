#include "engine/commands/weights.h"

#include "engine/catalogue/model_description.h"
#include "engine/project/run_folder.h"

#include <format>

namespace headroom {
namespace {

bool wantsPublished(const Settings& settings)
{
    return settings.weights == "auto" || settings.weights == "pretrained";
}

Path givenFile(const Settings& settings, const Monitor& monitor)
{
    const Path given = absolutePath(pathFromUtf8(settings.weights));
    return fs::is_directory(given) ? checkpointOf(given, monitor) : given;
}

} // namespace

Path checkpointOf(const Path& run, const Monitor& monitor)
{
    if (fs::is_regular_file(run))
        return absolutePath(run);
    const RunFolder folder = RunFolder::open(run);
    const std::optional<Path> weights = folder.weights();
    if (!weights)
        throw badInput("this run has no checkpoint yet", run, "resume it first");
    if (weights != folder.bestCheckpoint())
        monitor.notice("This run has not been validated yet, so its last checkpoint is used.");
    return *weights;
}

Path downloadWeights(const CatalogueEntry& model, const Monitor& monitor,
                     std::string_view otherwise)
{
    const Hub hub = Hub::fromEnvironment();
    const HubFile& file = model.pretrained.value().file;
    try {
        return hub.fetch(file, monitor);
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Offline)
            throw;
        throw Error(
            error.kind(), error.cause(), {},
            std::format("either fetch {} on another machine and {}", hub.urlOf(file), otherwise));
    }
}

bool hasPretrainedBackbone(const Settings& settings)
{
    if (wantsPublished(settings))
        return catalogueEntry(settings.model).pretrained.has_value();
    return settings.weights != "none" &&
           givesPretrainedBackbone(givenFile(settings, {}), settings.model);
}

std::optional<Path> findInitialWeights(Settings& settings, const Monitor& monitor)
{
    const CatalogueEntry& model = catalogueEntry(settings.model);
    if (settings.weights == "none" || (settings.weights == "auto" && !model.pretrained)) {
        monitor.notice(settings.model + " starts from random weights.");
        return std::nullopt;
    }
    if (!wantsPublished(settings)) {
        const SafetensorsReader file(givenFile(settings, monitor));
        settings.weights = toUtf8(file.path());
        return file.path();
    }
    if (!model.pretrained)
        throw badInput(settings.model + " has no pretrained weights", {},
                       "leave out --weights to train it from scratch");
    return downloadWeights(
        model, monitor,
        "give it with --weights FILE, or train from scratch with --model fcos-nano");
}

} // namespace headroom

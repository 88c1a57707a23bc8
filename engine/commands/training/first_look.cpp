#include "engine/commands/training/first_look.h"

#include "engine/catalogue/model_description_json.h"
#include "engine/commands/prediction/prediction_session.h"
#include "engine/core/random.h"
#include "engine/jobs/worker_process.h"
#include "engine/planning/transfer_score.h"
#include "engine/system/files.h"

#include <fstream>

namespace headroom {
namespace {

constexpr std::size_t imagesToLookAt = 32;
/// At a larger size the look would only take longer.
constexpr int largestLook = 640;

/// Drawn by their ids, so that adding or removing images changes few of them.
std::vector<const Image*> sampleToLookAt(const Dataset& dataset)
{
    std::vector<const Image*> images = dataset.labelledImages(Split::Train);
    std::erase_if(images, [](const Image* image) { return image->annotations.empty(); });
    std::ranges::sort(images, {}, [](const Image* image) { return Random{image->id}.key(); });
    images.resize(std::min(images.size(), imagesToLookAt));
    return images;
}

Path cacheFileOfLook(const PredictJob& job)
{
    Json key{job.model.description, stampOf(job.model.file), stampOf(workerProgram())};
    for (const Path& image : job.images)
        key.push_back({image, stampOf(image)});
    return cacheFolder() / "looks" /
           std::format("{:016x}.jsonl", std::hash<std::string>()(toText(key)));
}

std::vector<DetectionsEvent> recalledLook(const Path& file)
{
    std::vector<DetectionsEvent> found;
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        if (const std::optional<Event> event = parseEvent(line);
            event && std::holds_alternative<DetectionsEvent>(*event))
            found.push_back(std::get<DetectionsEvent>(*event));
    }
    return found;
}

std::vector<DetectionsEvent> freshLook(const PredictJob& job, const Monitor& monitor)
{
    Monitor looking = monitor;
    looking.progress = [&](const Progress& now) {
        monitor.progress(
            {"Trying " + job.model.description.name + " on your images", now.done, now.total});
    };
    std::vector<DetectionsEvent> found;
    std::string lines;
    PredictionSession().predict(job, looking,
                                [&](std::size_t /*image*/, const DetectionsEvent& result) {
                                    found.push_back(result);
                                    lines += toLine(result);
                                });
    try {
        const Path file = cacheFileOfLook(job);
        createFolder(file.parent_path());
        writeFile(file, lines);
    } catch (const Error& error) {
        monitor.notice(std::format("{} The model will be tried again next time.", error.what()));
    }
    return found;
}

} // namespace

std::optional<double> lookAtData(const CatalogueEntry& model, const Dataset& dataset, int size,
                                 const PredictionResources& resources, const Monitor& monitor)
try {
    const Hub hub = Hub::fromEnvironment();
    const HubFile& weights = model.pretrained.value().file;
    PredictJob job{
        {ModelSource::Format::PublishedWeights, hub.pathOf(weights),
         ModelDescription::ofPublished(model.name, std::min(size, largestLook), dataset.mapping)},
        {},
        ScoreCutoff::at(tailScore),
        resources};
    const std::vector<const Image*> images = sampleToLookAt(dataset);
    for (const Image* image : images)
        job.images.push_back(absolutePath(image->file));

    std::vector<DetectionsEvent> found = recalledLook(cacheFileOfLook(job));
    if (found.size() != images.size()) {
        job.model.file = hub.fetch(weights, monitor);
        found = freshLook(job, monitor);
    }
    std::vector<CocoSighting> sightings;
    for (std::size_t index = 0; index < images.size(); ++index) {
        if (found[index].problem.empty())
            sightings.push_back({images[index], found[index].detections});
    }
    return transferScore(sightings, dataset);
} catch (const Error& error) {
    if (error.kind() == Error::Kind::Cancelled)
        throw;
    monitor.notice(std::format("{} was passed over: {}", model.name, error.what()));
    return std::nullopt;
}

} // namespace headroom

#include "engine/neural/training/checkpoint.h"

#include "engine/neural/weights/weights_file.h"
#include "engine/text/json.h"

namespace headroom {
namespace {

constexpr const char* optimizerPrefix = "optimizer.";
constexpr const char* bestSizeKey = "best_size";
constexpr const char* lossScaleKey = "loss_scale";

NamedTensors tensorsOf(Learner& learner)
{
    NamedTensors all;
    const auto add = [&all](const std::string& prefix, const NamedTensors& tensors) {
        for (const auto& [name, tensor] : tensors)
            all.emplace(prefix + name, tensor);
    };
    add(weightsPrefix, learner.model().state());
    add(averagePrefix, learner.average().state());
    add(optimizerPrefix, learner.optimizer().state());
    return all;
}

void forEachField(auto& position, auto field)
{
    field("step", position.step);
    field("samples", position.samples);
    field("updates", position.updates);
    field("skips_in_a_row", position.skipsInARow);
    field("validation_due", position.validationDue);
    field("best_ap", position.bestScore);
    field("validations_since_best", position.validationsSinceBest);
}

Metadata metadataOf(const ModelDescription& description, Learner& learner,
                    const TrainingState& position)
{
    Json json;
    forEachField(position, [&json](const char* key, auto value) { json[key] = value; });
    json[bestSizeKey] = position.bestSize;
    json[lossScaleKey] = {learner.lossScale().value, learner.lossScale().updatesAtValue};
    Metadata metadata = description.toMetadata();
    metadata[positionKey] = toText(json);
    return metadata;
}

} // namespace

void writeCheckpoint(const Path& file, const ModelDescription& description, Learner& learner,
                     const TrainingState& position)
{
    writeTensors(file, tensorsOf(learner), metadataOf(description, learner, position));
}

CheckpointSnapshot::CheckpointSnapshot(const ModelDescription& description, Learner& learner,
                                       const TrainingState& position)
    : m_tensors(tensorsOf(learner)), m_metadata(metadataOf(description, learner, position))
{
}

Bytes checkpointBytes(Learner& learner)
{
    Bytes bytes = 0;
    for (const auto& [name, tensor] : tensorsOf(learner))
        bytes += static_cast<Bytes>(tensor.nbytes());
    return bytes;
}

TrainingState readCheckpoint(SafetensorsReader& file, Learner& learner)
{
    file.verify();
    for (const auto& [name, tensor] : tensorsOf(learner))
        readTensor(file, name, tensor);
    return readingJson(file.path(), [&] {
        const Json json =
            parseJson(Json(file.metadata()).at(positionKey).get<std::string>(), file.path());
        TrainingState position;
        forEachField(position,
                     [&json](const char* key, auto& value) { json.at(key).get_to(value); });
        position.bestSize = json.value(bestSizeKey, ModelDescription::of(file).view.size);
        if (const auto scale = json.find(lossScaleKey); scale != json.end())
            learner.lossScale() = {scale->at(0).get<double>(), scale->at(1).get<int>()};
        return position;
    });
}

} // namespace headroom

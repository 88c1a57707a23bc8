#include "engine/catalogue/model_description.h"

#include "engine/dataset/dataset_json.h"

namespace headroom {
namespace {

constexpr int checkpointVersion = 2;
constexpr const char* metadataKey = "headroom";

} // namespace

bool isCheckpoint(const SafetensorsReader& file)
{
    return file.metadata().contains(metadataKey);
}

bool givesPretrainedBackbone(const Path& weights, const std::string& model)
{
    const SafetensorsReader file(weights);
    if (!isCheckpoint(file))
        return true;
    const ModelDescription earlier = ModelDescription::of(file);
    if (earlier.name != model)
        throw badInput("this is a checkpoint of " + earlier.name + ", not of " + model, weights,
                       "add --model " + earlier.name);
    return earlier.pretrainedBackbone;
}

ModelDescription ModelDescription::of(const SafetensorsReader& checkpoint)
{
    if (!isCheckpoint(checkpoint))
        throw badInput("this is not a Headroom checkpoint", checkpoint.path());
    return readingJson(checkpoint.path(), [&] {
        const Json json = parseJson(checkpoint.metadata().at(metadataKey), checkpoint.path());
        requireKnownVersion(json.at("version").get<int>(), checkpointVersion, checkpoint.path());
        return ModelDescription{json.at("model").get<std::string>(),
                                json.at("classes").get<std::vector<std::string>>(),
                                {json.at("size").get<int>(), json.value("tile", 0)},
                                json.at("pretrained_backbone").get<bool>(),
                                levelsIn(json)};
    });
}

Metadata ModelDescription::toMetadata() const
{
    return {{metadataKey, toText({{"version", checkpointVersion},
                                  {"model", name},
                                  {"classes", classes},
                                  {"size", view.size},
                                  {"tile", view.tile},
                                  {"levels", toJson(levels)},
                                  {"pretrained_backbone", pretrainedBackbone}})}};
}

} // namespace headroom

#include "engine/catalogue/model_description.h"

#include "engine/core/json.h"

namespace headroom {
namespace {

constexpr int checkpointVersion = 1;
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
        const Json json = Json::parse(checkpoint.metadata().at(metadataKey));
        requireKnownVersion(json.at("version").get<int>(), checkpointVersion, checkpoint.path());
        return ModelDescription{json.at("model").get<std::string>(),
                                json.at("classes").get<std::vector<std::string>>(),
                                {json.at("size").get<int>(), json.value("tile", 0)},
                                json.at("pretrained_backbone").get<bool>()};
    });
}

Metadata ModelDescription::toMetadata() const
{
    return {{metadataKey, toText({{"version", checkpointVersion},
                                  {"model", name},
                                  {"classes", classes},
                                  {"size", view.size},
                                  {"tile", view.tile},
                                  {"pretrained_backbone", pretrainedBackbone}})}};
}

} // namespace headroom

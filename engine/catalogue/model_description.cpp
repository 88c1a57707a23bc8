#include "engine/catalogue/model_description.h"

#include "engine/dataset/dataset_json.h"

namespace headroom {
namespace {

constexpr int checkpointVersion = 3;
constexpr const char* metadataKey = "headroom";

} // namespace

bool isCheckpoint(const SafetensorsReader& file)
{
    return file.metadata().contains(metadataKey);
}

std::int64_t stepOf(const SafetensorsReader& checkpoint)
{
    return readingJson(checkpoint.path(), [&] {
        const Json position = Json(checkpoint.metadata()).at(positionKey);
        return parseJson(position.get<std::string>(), checkpoint.path())
            .at("step")
            .get<std::int64_t>();
    });
}

bool givesPretrainedBackbone(const Path& weights, const std::string& model)
{
    const SafetensorsReader file(weights);
    if (!isCheckpoint(file))
        return true;
    const ModelDescription earlier = ModelDescription::of(file);
    if (earlier.name != model)
        throw badInput("this is a checkpoint of " + earlier.name + ", not of " + model, weights,
                       "to use it, set the model (--model) to " + earlier.name);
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
                                json.at("levels").get<std::optional<Levels>>(),
                                json.contains("learnt")
                                    ? std::optional(json["learnt"].get<std::set<std::string>>())
                                    : std::nullopt};
    });
}

Metadata ModelDescription::toMetadata() const
{
    Json json{{"version", checkpointVersion},
              {"model", name},
              {"classes", classes},
              {"size", view.size},
              {"tile", view.tile},
              {"levels", levels},
              {"pretrained_backbone", pretrainedBackbone}};
    if (learnt)
        json["learnt"] = *learnt;
    return {{metadataKey, toText(json)}};
}

} // namespace headroom

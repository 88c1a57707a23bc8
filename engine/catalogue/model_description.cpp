#include "engine/catalogue/model_description.h"

#include "engine/catalogue/catalogue.h"
#include "engine/catalogue/coco_classes.h"
#include "engine/catalogue/model_description_json.h"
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

std::optional<ModelDescription> earlierRunIn(const Path& weights, const std::string& model)
{
    const SafetensorsReader file(weights);
    if (!isCheckpoint(file))
        return std::nullopt;
    ModelDescription earlier = ModelDescription::of(file);
    if (earlier.name != model)
        throw badInput("this is a checkpoint of " + earlier.name + ", not of " + model, weights,
                       "to use it, set the model (--model) to " + earlier.name);
    return earlier;
}

ModelDescription ModelDescription::of(const SafetensorsReader& checkpoint)
{
    if (!isCheckpoint(checkpoint))
        throw badInput("this is not a Headroom checkpoint", checkpoint.path());
    return readingJson(checkpoint.path(), [&] {
        const Json json = parseJson(checkpoint.metadata().at(metadataKey), checkpoint.path());
        requireKnownVersion(json.at("version").get<int>(), checkpointVersion, checkpoint.path());
        return json.get<ModelDescription>();
    });
}

ModelDescription ModelDescription::ofPublished(const std::string& model, int size,
                                               const PixelMapping& mapping)
{
    return {model,
            cocoClasses(),
            {size, std::nullopt, catalogueEntry(model).sizeMultiple},
            true,
            mapping};
}

Metadata ModelDescription::toMetadata() const
{
    return {{metadataKey, toText(*this)}};
}

void to_json(Json& json, TaskKind task)
{
    json = nameOf(task);
}

void from_json(const Json& json, TaskKind& task)
{
    const std::optional<TaskKind> named = taskNamed(json.get<std::string>());
    if (!named)
        throw badInput(std::format("this version of Headroom has no task named {}", toText(json)));
    task = *named;
}

void to_json(Json& json, const ModelDescription& model)
{
    json = {{"version", checkpointVersion},
            {"model", model.name},
            {"task", model.task},
            {"classes", model.classes},
            {"size", model.view.size},
            {"tile", model.view.tile.value_or(0)},
            {"size_multiple", model.view.sizeMultiple},
            {"levels", model.mapping.levels},
            {"bands", model.mapping.bands},
            {"pretrained_backbone", model.pretrainedBackbone},
            {"revision", model.variant.revision},
            {"fine_level", model.variant.fineLevel},
            {"shape_stream", model.variant.shapeStream},
            {"kernel_scale", model.kernelScale}};
    if (!model.skeletons.empty())
        json["skeletons"] = model.skeletons;
    if (model.learnt)
        json["learnt"] = *model.learnt;
}

void from_json(const Json& json, ModelDescription& model)
{
    // Version 2 lacks the keys that have a default here.
    const int tile = json.at("tile").get<int>();
    model = {json.at("model").get<std::string>(),
             json.at("classes").get<std::vector<std::string>>(),
             {json.at("size").get<int>(), tile > 0 ? std::optional(tile) : std::nullopt,
              json.value("size_multiple", 32)},
             json.at("pretrained_backbone").get<bool>(),
             mappingIn(json),
             json.value("learnt", std::optional<std::set<std::string>>()),
             json.value("task", TaskKind::Boxes),
             {json.value("revision", 1), json.value("fine_level", false),
              json.value("shape_stream", true)},
             json.value("kernel_scale", std::optional<double>()),
             json.value("skeletons", std::vector<Skeleton>())};
}

} // namespace headroom

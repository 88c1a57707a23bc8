#include "engine/neural/training/network.h"

#include "engine/neural/training/checkpoint.h"
#include "engine/neural/training/tensor_file.h"

namespace headroom {
namespace {

void takeOverWeights(SafetensorsReader& checkpoint, const Network& network)
{
    NamedTensors weights = network.detector->state();
    if (ModelDescription::of(checkpoint).classes != network.description.classes)
        std::erase_if(weights, [](const auto& item) {
            return item.first.find("classifier") != std::string::npos;
        });
    readTrainedWeights(checkpoint, weights);
}

void takePublishedWeights(SafetensorsReader& file, const Network& network)
{
    try {
        loadPublishedWeights(network.detector->backbone(), file);
    } catch (const Error& error) {
        throw badInput(std::format("these weights do not fit {}, as {}", network.description.name,
                                   error.cause()),
                       file.path());
    }
}

} // namespace

Network initialNetwork(const Settings& settings, std::vector<std::string> classes,
                       const std::optional<Path>& weights)
{
    const ModelDescription description{settings.model, std::move(classes), settings.view(),
                                       weights &&
                                           givesPretrainedBackbone(*weights, settings.model)};
    Network network{description, buildDetector(description, settings.seed)};
    if (weights) {
        SafetensorsReader file(*weights);
        if (isCheckpoint(file))
            takeOverWeights(file, network);
        else
            takePublishedWeights(file, network);
    }
    return network;
}

void loadPublishedWeights(Backbone& backbone, SafetensorsReader& file)
{
    for (const auto& items : {backbone.named_parameters(), backbone.named_buffers()}) {
        for (const auto& item : items)
            readTensor(file, backbone.publishedName(item.key()), item.value());
    }
}

} // namespace headroom

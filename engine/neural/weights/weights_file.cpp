#include "engine/neural/weights/weights_file.h"

#include "engine/neural/weights/tensor_file.h"

namespace headroom {

void writeWeights(const Path& file, const ModelDescription& description, const Model& model,
                  torch::Dtype kernelType)
{
    NamedTensors tensors;
    for (const auto& [name, tensor] : model.state())
        tensors.emplace(weightsPrefix + name, tensor);
    writeTensors(file, tensors, description.toMetadata(), kernelType);
}

std::string inferenceTensorName(const SafetensorsReader& file, const std::string& name)
{
    return (file.contains(averagePrefix + name) ? averagePrefix : weightsPrefix) + name;
}

} // namespace headroom

#include "engine/neural/weights/loading.h"

#include "engine/catalogue/coco_classes.h"
#include "engine/neural/weights/tensor_file.h"
#include "engine/neural/weights/weights_file.h"

namespace headroom {
namespace {

using Names = std::vector<std::string>;

void readNamedRows(SafetensorsReader& file, const std::string& name, const Names& storedClasses,
                   const Tensor& destination, const Names& classes)
{
    const std::int64_t backgroundRows = destination.size(0) - std::ssize(classes);
    std::vector<std::int64_t> shape = destination.sizes().vec();
    shape[0] = std::ssize(storedClasses) + backgroundRows;
    const Tensor stored = torch::empty(shape);
    readTensor(file, name, stored);

    const Tensor rows = destination.detach();
    if (storedClasses == classes) { // Two of them may have one name, after a merge.
        rows.copy_(stored);
        return;
    }
    for (std::int64_t row = 0; const std::string& wanted : classes) {
        if (const std::optional<std::size_t> index = indexOfClass(storedClasses, wanted))
            rows[row] = stored[static_cast<std::int64_t>(*index)];
        ++row;
    }
    rows.slice(0, std::ssize(classes)).copy_(stored.slice(0, std::ssize(storedClasses)));
}

/// A fully connected layer may have been published as a convolution over all of its input.
Tensor shapedAs(const TensorLayout& stored, const Tensor& tensor)
{
    const bool isFlatter = tensor.dim() == 2 && stored.shape.size() == 4 &&
                           stored.shape[0] == tensor.size(0) &&
                           c10::multiply_integers(stored.shape) == tensor.numel();
    return isFlatter ? tensor.detach().view(stored.shape) : tensor;
}

bool isAmong(const std::vector<Tensor>& tensors, const Tensor& one)
{
    return std::ranges::any_of(tensors, std::bind_front(&Tensor::is_same, &one));
}

void load(const DescribedModel& network, SafetensorsReader& file, const Names& storedClasses,
          const std::function<std::optional<std::string>(const std::string&)>& storedName)
{
    const ModelDescription& own = network.description;
    const ModelDescription earlier = isCheckpoint(file) ? ModelDescription::of(file) : own;
    const std::vector<Tensor> ofClasses = network.module->classParameters();
    const std::vector<Tensor> ofKeypoints = network.module->keypointParameters();
    for (const auto& [name, tensor] : network.module->state()) {
        const std::optional<std::string> stored = storedName(name);
        // A run of another task lacks the layers that are particular to this one.
        if (!stored || (earlier.task != own.task && !file.contains(*stored)))
            continue;
        if (isAmong(ofKeypoints, tensor))
            readNamedRows(file, *stored, KeypointChannels::of(earlier.skeletons).names, tensor,
                          KeypointChannels::of(own.skeletons).names);
        else if (!isAmong(ofClasses, tensor))
            readTensor(file, *stored, shapedAs(file.layout(*stored), tensor));
        // A model that was published for COCO may need class layers only for other classes.
        else if (file.contains(*stored) || storedClasses != cocoClasses() || !isCheckpoint(file))
            readNamedRows(file, *stored, storedClasses, tensor, own.classes);
    }
}

} // namespace

DescribedModel trainedNetwork(const ModelDescription& description, const Path& weights)
{
    DescribedModel network{description, buildNetwork(description)};
    // Closed at once: a live run may want to replace the file, which Windows would refuse.
    SafetensorsReader file(weights);
    loadWeights(network, file, description.classes);
    return network;
}

void loadWeights(const DescribedModel& network, SafetensorsReader& file, const Names& renamed)
{
    if (isCheckpoint(file)) {
        load(network, file, renamed.empty() ? ModelDescription::of(file).classes : renamed,
             [&file](const std::string& name) { return inferenceTensorName(file, name); });
        return;
    }
    const PublishedNames& names = network.module->publishedNames();
    const auto storedName = [&, publishedName = names.translator()](const std::string& own) {
        std::optional<std::string> name = publishedName(own);

        if (name && !file.contains(*name) && name->starts_with(names.optionalPrefix))
            name->erase(0, names.optionalPrefix.size());
        return name;
    };
    try {
        load(network, file, cocoClasses(), storedName);
    } catch (const Error& error) {
        throw badInput(std::format("these weights do not fit {}, as {}", network.description.name,
                                   error.cause()),
                       file.path());
    }
}

} // namespace headroom

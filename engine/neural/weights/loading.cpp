#include "engine/neural/weights/loading.h"

#include "engine/catalogue/coco_classes.h"
#include "engine/catalogue/published_names.h"
#include "engine/neural/training/checkpoint.h"
#include "engine/neural/weights/tensor_file.h"

namespace headroom {
namespace {

using Names = std::vector<std::string>;

void readClassRows(SafetensorsReader& file, const std::string& name, const Names& storedClasses,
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

void load(const DescribedModel& network, SafetensorsReader& file, const Names& storedClasses,
          const std::function<std::optional<std::string>(const std::string&)>& storedName)
{
    for (const auto& [name, tensor] : network.detector->state()) {
        const std::optional<std::string> stored = storedName(name);
        if (stored && name.find("classifier") != std::string::npos)
            readClassRows(file, *stored, storedClasses, tensor, network.description.classes);
        else if (stored)
            readTensor(file, *stored, shapedAs(file.layout(*stored), tensor));
    }
}

DatasetStats statsOf(const Dataset& dataset, InputView view)
{
    constexpr std::int64_t ample = 10'000;
    std::vector<double> sizes;
    for (const Image* image : dataset.labelledImages(Split::Train)) {
        const double scale =
            view.tile > 0 ? 1 : static_cast<double>(view.size) / image->size.longestSide();
        for (const Annotation& object : image->annotations)
            sizes.insert(sizes.end(),
                         {scale * object.shape.box.width, scale * object.shape.box.height});
    }
    const Tensor all = torch::tensor(sizes, torch::kFloat).view({-1, 2});
    return {view.tile > 0 ? view.tile : view.size, all.slice(0, 0, {}, 1 + all.size(0) / ample)};
}

std::set<std::string> learntBy(const Dataset& dataset)
{
    std::set<std::string> marks;
    for (const Image& image : dataset.images) {
        if (image.fingerprint && (image.learnt || (image.labelled && image.split == Split::Train)))
            marks.insert(markOf(*image.fingerprint));
    }
    return marks;
}

} // namespace

DescribedModel initialNetwork(const Settings& settings, const Dataset& dataset,
                              const RunOrigin& origin)
{
    const std::optional<Path>& weights = origin.initialWeights;
    const ModelDescription description{
        .name = settings.model,
        .classes = dataset.classNames(),
        .view = settings.view(),
        .pretrainedBackbone = weights && givesPretrainedBackbone(*weights, settings.model),
        .learnt = learntBy(dataset)};
    DescribedModel network{description, buildDetector(description, settings.seed)};
    bool continues = false;
    if (weights) {
        SafetensorsReader file(*weights);
        loadWeights(network, file, origin.initialClasses);
        if (isCheckpoint(file)) {
            const ModelDescription earlier = ModelDescription::of(file);
            continues = description.classes ==
                        (origin.initialClasses.empty() ? earlier.classes : origin.initialClasses);
            network.description.learnt->merge(earlier.learnt.value_or(std::set<std::string>()));
        }
    }
    // What an earlier run has learnt of the same classes rests on its anchors.
    if (!continues)
        network.detector->head().fitTo(statsOf(dataset, settings.view()));
    return network;
}

DescribedModel trainedNetwork(const ModelDescription& description, const Path& weights)
{
    DescribedModel network{description, buildDetector(description)};
    // Closed at once: a live run may want to replace the file, which Windows would refuse.
    SafetensorsReader file(weights);
    loadWeights(network, file, description.classes);
    return network;
}

void loadWeights(const DescribedModel& network, SafetensorsReader& file, const Names& renamed)
{
    if (isCheckpoint(file)) {
        load(network, file, renamed.empty() ? ModelDescription::of(file).classes : renamed,
             [&file](const std::string& name) { return trainedName(file, name); });
        return;
    }
    const PublishedNames names(network.description.name);
    try {
        load(network, file, cocoClasses(),
             [&](const std::string& name) { return names.in(file, name); });
    } catch (const Error& error) {
        throw badInput(std::format("these weights do not fit {}, as {}", network.description.name,
                                   error.cause()),
                       file.path());
    }
}

} // namespace headroom

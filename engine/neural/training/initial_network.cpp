#include "engine/neural/training/initial_network.h"

#include "engine/neural/models/mask_head.h"

namespace headroom {
namespace {

DatasetStats statsOf(const Dataset& dataset, InputView view)
{
    constexpr std::int64_t ample = 10'000;
    std::vector<double> sizes;
    for (const Image* image : dataset.labelledImages(Split::Train)) {
        const double scale = view.scaleFor(image->size);
        for (const Annotation& object : image->annotations)
            sizes.insert(sizes.end(),
                         {scale * object.shape.box.width, scale * object.shape.box.height});
    }
    const Tensor all = torch::tensor(sizes, torch::kFloat).view({-1, 2});
    return {view.side(), all.slice(0, 0, {}, 1 + all.size(0) / ample)};
}

std::set<int> labelsWithMasks(const Dataset& dataset)
{
    std::set<int> labels;
    for (const Image* image : dataset.labelledImages(Split::Train)) {
        for (const Annotation& object : image->annotations) {
            if (!object.crowd && !object.shape.mask().empty())
                labels.insert(dataset.labelOf(object.classId));
        }
    }
    return labels;
}

std::set<std::string> learntBy(const Dataset& dataset)
{
    std::set<std::string> marks;
    for (const Image& image : dataset.images) {
        if (image.fingerprint && (image.learnt || (image.labelled && image.split == Split::Train)))
            marks.insert(shortDigestOf(*image.fingerprint));
    }
    return marks;
}

} // namespace

DescribedModel initialNetwork(const Settings& settings, const ProbeConfig& planned,
                              const Dataset& dataset, const RunOrigin& origin)
{
    const std::optional<Path>& weights = origin.initialWeights;
    const ModelDescription description{.name = settings.model,
                                       .classes = dataset.classNames(),
                                       .view = settings.view(),
                                       .pretrainedBackbone = planned.pretrainedBackbone,
                                       .learnt = learntBy(dataset),
                                       .task = settings.task,
                                       .variant = planned.variant,
                                       .skeletons = settings.task == TaskKind::Keypoints
                                                        ? dataset.skeletons()
                                                        : std::vector<Skeleton>()};
    DescribedModel network{description, buildNetwork(description, settings.seed)};
    bool continues = false;
    if (weights) {
        SafetensorsReader file(*weights);
        loadWeights(network, file, origin.initialClasses);
        if (description.pretrainedBackbone)
            network.description.kernelScale = network.module->backbone().kernelScale();
        if (isCheckpoint(file)) {
            const ModelDescription earlier = ModelDescription::of(file);
            continues = description.classes ==
                        (origin.initialClasses.empty() ? earlier.classes : origin.initialClasses);
            network.description.learnt->merge(earlier.learnt.value_or(std::set<std::string>()));
        }
    }
    auto* detector = dynamic_cast<Detector*>(network.module.get());
    if (!detector)
        return network;
    // What an earlier run has learnt of the same classes rests on its anchors.
    if (!continues)
        detector->head().fitTo(statsOf(dataset, settings.view()));
    if (const auto* head = dynamic_cast<const MaskHead*>(detector->roiHead()))
        head->expectMasksOf(labelsWithMasks(dataset));
    return network;
}

} // namespace headroom

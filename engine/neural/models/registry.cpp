#include "engine/neural/models/registry.h"

#include "engine/catalogue/catalogue.h"
#include "engine/neural/models/keypoint_head.h"
#include "engine/neural/models/mask_head.h"

namespace headroom {
namespace {

std::map<std::string, ModelBuilder>& builders()
{
    static std::map<std::string, ModelBuilder> all;
    return all;
}

} // namespace

void addRoiHead(Detector& detector, const ModelOptions& options, const RoiHeadDesign& forMasks,
                const RoiHeadDesign& forKeypoints)
{
    if (options.task == TaskKind::Masks)
        detector.setRoiHead(std::make_shared<MaskHead>(forMasks, options.classes));
    else if (options.task == TaskKind::Keypoints)
        detector.setRoiHead(std::make_shared<KeypointHead>(forKeypoints, options.keypoints));
}

RegisterModel::RegisterModel(const std::string& name, ModelBuilder build)
{
    builders().emplace(name, std::move(build));
}

std::shared_ptr<Network> buildNetwork(const ModelDescription& description, int seed)
{
    const CatalogueEntry& entry = catalogueEntry(description.name);
    const auto builder = builders().find(entry.name);
    if (builder == builders().end())
        throw failure(
            std::format("the catalogue lists {}, but no model registers that name", entry.name));
    if (!entry.offers(description.task))
        throw badInput(
            std::format("{} cannot learn the task {}", entry.name, nameOf(description.task)));
    torch::manual_seed(static_cast<std::uint64_t>(seed));
    std::shared_ptr<Network> network =
        builder->second({description.pretrainedBackbone ? Norm::FrozenBatch : Norm::Group,
                         std::ssize(description.classes), description.classes, description.variant,
                         description.task, KeypointChannels::of(description.skeletons)});
    if (entry.sizeMultiple % network->sizeMultiple() != 0)
        throw failure(std::format(
            "the catalogue pads the inputs of {} to multiples of {}, but its backbone needs {}",
            entry.name, entry.sizeMultiple, network->sizeMultiple()));
    return network;
}

} // namespace headroom

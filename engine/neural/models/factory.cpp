#include "engine/neural/models/factory.h"

#include "engine/catalogue/catalogue.h"
#include "engine/neural/models/fcos_head.h"
#include "engine/neural/models/feature_pyramid.h"
#include "engine/neural/models/resnet.h"

namespace headroom {
namespace {

struct FcosDesign {
    ResNetDesign backbone;
    std::int64_t width = 0;
    int headDepth = 0;
};

// Checkpoints name their model, so a released design never changes; a new one gets a new name.
FcosDesign designOf(const CatalogueEntry& entry)
{
    static const std::map<std::string, FcosDesign> designs{
        {"fcos-resnet18", {{.blocks = {2, 2, 2, 2}}, 96, 2}},
        {"fcos-resnet50", {{.bottleneck = true, .blocks = {3, 4, 6, 3}}, 128, 2}},
        {"fcos-nano", {{.blocks = {1, 1, 2, 1}, .width = 32, .lightStem = true}, 64, 1}},
    };
    return designs.at(entry.name);
}

} // namespace

std::shared_ptr<Detector> buildDetector(const ModelDescription& description, int seed)
{
    const FcosDesign design = designOf(catalogueEntry(description.name));
    torch::manual_seed(static_cast<std::uint64_t>(seed));
    auto backbone = std::make_shared<ResNet>(
        design.backbone, description.pretrainedBackbone ? Norm::FrozenBatch : Norm::Group);
    auto neck = std::make_shared<FeaturePyramid>(backbone->featureChannels(), design.width);
    auto head =
        std::make_shared<FcosHead>(design.width, design.headDepth, std::ssize(description.classes));
    return std::make_shared<Detector>(std::move(backbone), std::move(neck), std::move(head));
}

} // namespace headroom

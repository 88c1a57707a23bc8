#include "engine/neural/models/backbones/backbones.h"
#include "engine/neural/models/fcos/fcos_head.h"
#include "engine/neural/models/feature_pyramid.h"
#include "engine/neural/models/registry.h"

namespace headroom::fcos {
namespace {

constexpr ResNetDesign resNetNano{.blocks = {1, 1, 2, 1}, .width = 32, .lightStem = true};

/// The backbone's names in timm's files, and within DETR's.
PublishedNames namesOf(const Backbone& backbone)
{
    PublishedNames names = PublishedNames::ofBackbone(backbone.renamings());
    names.optionalPrefix = "model.backbone.conv_encoder.model.";
    names.renamings.emplace_back("^", names.optionalPrefix);
    return names;
}

std::shared_ptr<Detector> build(const ResNetDesign& backboneDesign, FcosDesign design,
                                const ModelOptions& options)
{
    const bool isPlain = options.variant.revision == 1;
    design.finestStride = options.variant.fineLevel ? 4 : 8;
    design.distributions = !isPlain;
    design.oriented = options.task == TaskKind::Oriented;
    const auto backbone = resNet(backboneDesign, options.norm, isPlain ? 8 : 4);
    const PyramidDesign pyramid{.width = design.width,
                                .foldsFinest =
                                    backbone->outputShapes().front().stride < design.finestStride,
                                .addsCoarsest = backbone->outputShapes().back().stride < 32,
                                .poolsContext = !isPlain};
    const auto neck = std::make_shared<FeaturePyramid>(backbone->featureChannels(), pyramid);
    auto detector = std::make_shared<Detector>(
        backbone, neck, std::make_shared<FcosHead>(design, options.classes), namesOf(*backbone));
    const auto onRegions = [&design](std::int64_t width, int depth, std::int64_t regions) {
        return RoiHeadDesign{design.width,        width,          depth,
                             /*normalises=*/true, /*margin=*/0.1, regions};
    };
    const std::int64_t width = design.depth > 1 ? 64 : 32;
    addRoiHead(*detector, options, onRegions(width, design.depth + 1, 16),
               onRegions(width, design.depth + 3, 8));
    return detector;
}

const RegisterModel onResNet18("fcos-resnet18",
                               std::bind_front(build, resNet18, FcosDesign{96, 2}));
const RegisterModel onResNet50C4("fcos-resnet50-c4",
                                 std::bind_front(build, resNet50C4, FcosDesign{96, 2}));
const RegisterModel onResNet50("fcos-resnet50",
                               std::bind_front(build, resNet50, FcosDesign{128, 2}));
const RegisterModel nano("fcos-nano", std::bind_front(build, resNetNano, FcosDesign{64, 1, 6}));

} // namespace
} // namespace headroom::fcos

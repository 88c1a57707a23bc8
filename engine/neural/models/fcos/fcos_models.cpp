#include "engine/neural/models/backbones/backbones.h"
#include "engine/neural/models/fcos/fcos_head.h"
#include "engine/neural/models/feature_pyramid.h"
#include "engine/neural/models/registry.h"

namespace headroom::fcos {
namespace {

constexpr ResNetDesign resNetNano{.blocks = {1, 1, 2, 1}, .width = 32, .lightStem = true};

std::shared_ptr<Detector> build(const ResNetDesign& backboneDesign, const FcosDesign& design,
                                const ModelOptions& options)
{
    const auto backbone = resNet(backboneDesign, options.norm, fcosFinestStride);
    const auto neck = std::make_shared<FeaturePyramid>(backbone->featureChannels(), design.width);
    return std::make_shared<Detector>(backbone, neck,
                                      std::make_shared<FcosHead>(design, options.classes));
}

const RegisterModel onResNet18("fcos-resnet18",
                               std::bind_front(build, resNet18, FcosDesign{96, 2}));
const RegisterModel onResNet50("fcos-resnet50",
                               std::bind_front(build, resNet50, FcosDesign{128, 2}));
const RegisterModel nano("fcos-nano", std::bind_front(build, resNetNano, FcosDesign{64, 1, 6}));

} // namespace
} // namespace headroom::fcos

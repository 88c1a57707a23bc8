#include "engine/neural/models/backbones/backbones.h"
#include "engine/neural/models/registry.h"
#include "engine/neural/models/ssd/ssd.h"

namespace headroom::ssd {
namespace {

std::shared_ptr<Detector> build(const ModelOptions& options)
{
    const auto backbone = mobileNetV1(options.norm, 16);
    const auto neck = std::make_shared<SsdExtras>(backbone->featureChannels());
    return std::make_shared<Detector>(
        backbone, neck, std::make_shared<SsdHead>(neck->featureChannels(), options.classes));
}

const RegisterModel onMobileNet("ssd-mobilenetv1", build);

} // namespace
} // namespace headroom::ssd

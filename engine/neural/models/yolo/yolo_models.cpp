#include "engine/neural/models/backbones/backbones.h"
#include "engine/neural/models/registry.h"
#include "engine/neural/models/yolo/yolo.h"

namespace headroom::yolo {
namespace {

std::shared_ptr<Detector> build(const ModelOptions& options)
{
    const auto backbone = darknet53(options.norm, 8);
    const auto neck = std::make_shared<YoloNeck>(backbone->featureChannels());
    return std::make_shared<Detector>(
        backbone, neck, std::make_shared<YoloHead>(backbone->featureChannels(), options.classes));
}

const RegisterModel version3("yolov3", build);

} // namespace
} // namespace headroom::yolo

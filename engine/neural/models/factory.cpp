#include "engine/neural/models/factory.h"

#include "engine/catalogue/catalogue.h"
#include "engine/neural/models/backbones/backbones.h"
#include "engine/neural/models/detr/detr_head.h"
#include "engine/neural/models/dfine/dfine_head.h"
#include "engine/neural/models/dfine/hybrid_encoder.h"
#include "engine/neural/models/fcos/fcos_head.h"
#include "engine/neural/models/feature_pyramid.h"
#include "engine/neural/models/rcnn/rcnn_head.h"
#include "engine/neural/models/ssd/ssd.h"
#include "engine/neural/models/yolo/yolo.h"

namespace headroom {
namespace {

using namespace detr;
using namespace dfine;
using namespace fcos;
using namespace rcnn;
using namespace ssd;
using namespace yolo;

using Made = std::shared_ptr<Detector>;

constexpr ResNetDesign resNet18{.blocks = {2, 2, 2, 2}};
constexpr ResNetDesign resNet50{.bottleneck = true, .blocks = {3, 4, 6, 3}};
constexpr ResNetDesign resNet101{.bottleneck = true, .blocks = {3, 4, 23, 3}};
constexpr ResNetDesign resNetNano{.blocks = {1, 1, 2, 1}, .width = 32, .lightStem = true};

Made buildFcos(const ResNetDesign& backboneDesign, const FcosDesign& design, Norm norm,
               std::int64_t classes)
{
    const auto backbone = resNet(backboneDesign, norm, fcosFinestStride);
    const auto neck = std::make_shared<FeaturePyramid>(backbone->featureChannels(), design.width);
    return std::make_shared<Detector>(backbone, neck, std::make_shared<FcosHead>(design, classes));
}

Made buildDfine(const DfineDesign& design, Norm norm, std::int64_t classes)
{
    const auto backbone = hgNetV2(norm, design.finestStride);
    const auto neck = std::make_shared<HybridEncoder>(backbone->featureChannels(), design, norm);
    return std::make_shared<Detector>(backbone, neck, std::make_shared<DfineHead>(design, classes));
}

Made buildSsd(Norm norm, std::int64_t classes)
{
    const auto backbone = mobileNetV1(norm, 16);
    const auto neck = std::make_shared<SsdExtras>(backbone->featureChannels());
    return std::make_shared<Detector>(backbone, neck,
                                      std::make_shared<SsdHead>(neck->featureChannels(), classes));
}

Made buildYolo(Norm norm, std::int64_t classes)
{
    const auto backbone = darknet53(norm, 8);
    const auto neck = std::make_shared<YoloNeck>(backbone->featureChannels());
    return std::make_shared<Detector>(
        backbone, neck, std::make_shared<YoloHead>(backbone->featureChannels(), classes));
}

Made pyramidRcnn(const ResNetDesign& backboneDesign, Norm norm, std::int64_t classes)
{
    const RcnnDesign design{.channels = 256,
                            .finestStride = 4,
                            .anchorSides = {{32}, {64}, {128}, {256}, {512}},
                            .candidatesPerLevel = 2000,
                            .proposalsToPredict = 1000,
                            .regionsToLearn = 512,
                            .hiddenWidth = 1024};
    const auto backbone = resNet(backboneDesign, norm, design.finestStride);
    const auto neck =
        std::make_shared<FeaturePyramid>(backbone->featureChannels(), design.channels);
    return std::make_shared<Detector>(backbone, neck, std::make_shared<RcnnHead>(design, classes));
}

Made vggRcnn(Norm /*norm*/, std::int64_t classes)
{
    const RcnnDesign design{.channels = 512,
                            .finestStride = 16,
                            .anchorSides = {{64, 128, 256, 512}},
                            .candidatesPerLevel = 6000,
                            .proposalsToPredict = 300,
                            .regionsToLearn = 128,
                            .hiddenWidth = 4096};
    const auto backbone = vgg16();
    return std::make_shared<Detector>(backbone, nullptr,
                                      std::make_shared<RcnnHead>(design, classes));
}

Made buildDetr(Norm norm, std::int64_t /*classes*/)
{
    const auto backbone = resNet(resNet50, norm, 32);
    return std::make_shared<Detector>(backbone, nullptr, std::make_shared<DetrHead>());
}

} // namespace

std::shared_ptr<Detector> buildDetector(const ModelDescription& description, int seed)
{
    // Checkpoints name their model, so a released design never changes; a new one gets a new name.
    static const std::map<std::string, std::function<Made(Norm, std::int64_t)>> makers{
        {"fcos-resnet18", std::bind_front(buildFcos, resNet18, FcosDesign{96, 2})},
        {"fcos-resnet50", std::bind_front(buildFcos, resNet50, FcosDesign{128, 2})},
        {"fcos-nano", std::bind_front(buildFcos, resNetNano, FcosDesign{64, 1, 6})},
        {"dfine-n", std::bind_front(buildDfine, DfineDesign{16, 128, 21, 2, {6, 6}})},
        {"dfine-s", std::bind_front(buildDfine, DfineDesign{8, 256, 64, 1, {3, 6, 3}})},
        {"ssd-mobilenetv1", buildSsd},
        {"yolov3", buildYolo},
        {"faster-rcnn-resnet50", std::bind_front(pyramidRcnn, resNet50)},
        {"faster-rcnn-resnet101", std::bind_front(pyramidRcnn, resNet101)},
        {"faster-rcnn-vgg16", vggRcnn},
        {"detr-resnet-50", buildDetr},
    };
    const auto& make = makers.at(entryOfAnyModel(description.name).name);
    torch::manual_seed(static_cast<std::uint64_t>(seed));
    return make(description.pretrainedBackbone ? Norm::FrozenBatch : Norm::Group,
                std::ssize(description.classes));
}

} // namespace headroom

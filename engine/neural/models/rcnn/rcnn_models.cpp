#include "engine/neural/models/backbones/backbones.h"
#include "engine/neural/models/feature_pyramid.h"
#include "engine/neural/models/rcnn/rcnn_head.h"
#include "engine/neural/models/registry.h"

namespace headroom::rcnn {
namespace {

using BackboneBuilder =
    std::function<std::shared_ptr<Backbone>(Norm norm, std::int64_t finestStride)>;

std::shared_ptr<Detector> buildOnPyramid(const BackboneBuilder& buildBackbone,
                                         const ModelOptions& options)
{
    const RcnnDesign design{.channels = 256,
                            .finestStride = 4,
                            .anchorSides = {{32}, {64}, {128}, {256}, {512}},
                            .candidatesPerLevel = 2000,
                            .proposalsToPredict = 1000,
                            .regionsToLearn = 512,
                            .hiddenWidth = 1024};
    const auto backbone = buildBackbone(options.norm, design.finestStride);
    const auto neck = std::make_shared<FeaturePyramid>(backbone->featureChannels(),
                                                       PyramidDesign{design.channels});
    auto detector = std::make_shared<Detector>(backbone, neck,
                                               std::make_shared<RcnnHead>(design, options.classes));
    addRoiHead(*detector, options,
               {.inputWidth = design.channels, .width = 256, .depth = 4, .regionsPerChunk = 16},
               {.inputWidth = design.channels, .width = 512, .depth = 8, .regionsPerChunk = 8});
    return detector;
}

std::shared_ptr<Detector> buildOnVgg(const ModelOptions& options)
{
    const RcnnDesign design{.channels = 512,
                            .finestStride = 16,
                            .anchorSides = {{64, 128, 256, 512}},
                            .candidatesPerLevel = 6000,
                            .proposalsToPredict = 300,
                            .regionsToLearn = 128,
                            .hiddenWidth = 4096};
    const auto backbone = vgg16();
    // The box head starts from VGG's own fully connected layers.
    const PublishedNames names{
        R"((backbone|head\.regions\.hidden)\..*)",
        PublishedNames::ofBackbone(backbone->renamings()).renamings +
            Renamings{{R"(head\.regions\.hidden\.layer0)", "pre_logits.fc1"},
                      {R"(head\.regions\.hidden\.layer1)", "pre_logits.fc2"}}};
    return std::make_shared<Detector>(backbone, nullptr,
                                      std::make_shared<RcnnHead>(design, options.classes), names);
}

const RegisterModel onResNet50("faster-rcnn-resnet50",
                               std::bind_front(buildOnPyramid, std::bind_front(resNet, resNet50)));
const RegisterModel onResNet101("faster-rcnn-resnet101",
                                std::bind_front(buildOnPyramid,
                                                std::bind_front(resNet, resNet101)));
const RegisterModel onInception("faster-rcnn-inception-resnet-v2",
                                std::bind_front(buildOnPyramid, inceptionResNetV2));
const RegisterModel onVgg16("faster-rcnn-vgg16", buildOnVgg);

} // namespace
} // namespace headroom::rcnn

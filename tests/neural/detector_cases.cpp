#include "engine/catalogue/catalogue.h"
#include "engine/neural/models/registry.h"
#include "engine/text/text.h"
#include "tests/neural/cases.h"

namespace headroom::test {
namespace {

void tensorsHaveTheirPublishedNames()
{
    for (const char* row :
         {"fcos-resnet50-c4 backbone.conv1.weight model.backbone.conv_encoder.model.conv1.weight",
          "faster-rcnn-resnet50 backbone.conv1.norm_running_var bn1.running_var",
          "faster-rcnn-resnet50 backbone.layer2.0.downsample.norm_bias layer2.0.downsample.1.bias",
          "fcos-resnet18 neck.lateral0.weight -",
          "ssd-mobilenetv1 backbone.stage3_block5.pointwise.norm_bias blocks.3.5.bn2.bias",
          "yolov3 backbone.stage1_down.weight stages.1.conv_down.conv.weight",
          "faster-rcnn-vgg16 head.regions.hidden.layer1.bias pre_logits.fc2.bias",
          "dfine-s head.decoder.layer2.feed.layer0.bias model.decoder.layers.2.fc1.bias",
          "dfine-s head.decoder.layer2.look.reach -"}) {
        const std::vector<std::string> modelOursTheirs = split(row, " ");
        const auto publishedName =
            buildNetwork({modelOursTheirs[0], {"a"}})->publishedNames().translator();
        expect(publishedName(modelOursTheirs[1]).value_or("-") == modelOursTheirs[2], row);
    }
}

void inceptionsTensorsHaveTimmsNames()
{
    const auto publishedName =
        buildNetwork({"faster-rcnn-inception-resnet-v2", {"a"}})->publishedNames().translator();
    expect(publishedName("backbone.repeat.3.branch0.0.norm_bias") == "repeat.3.branch0.bn.bias");
    expect(publishedName("backbone.mixed_7a.branch0.0.weight") == "mixed_7a.branch0.0.conv.weight");
    expect(publishedName("backbone.block8.up_weight") == "block8.conv2d.weight");
}

void classParametersAreThoseThatGrowWithTheClasses()
{
    for (const char* model : {"fcos-nano", "dfine-n", "ssd-mobilenetv1", "yolov3",
                              "faster-rcnn-resnet50", "detr-resnet-50", "gated-scnn-resnet18"}) {
        const TaskKind task = catalogueEntry(model).tasks.front();
        const NamedTensors ofOne =
            buildNetwork({.name = model, .classes = {"a"}, .task = task})->state();
        const std::shared_ptr<Network> ofThree =
            buildNetwork({.name = model, .classes = {"a", "b", "c"}, .task = task});
        const std::vector<Tensor> listed = ofThree->classParameters();
        for (const auto& [name, tensor] : ofThree->state()) {
            const bool isListed =
                std::ranges::any_of(listed, std::bind_front(&Tensor::is_same, &tensor));
            expect(isListed == (tensor.sizes() != ofOne.at(name).sizes()), model + (' ' + name));
        }
    }
}

void convolutionsCanBeDilatedOrUnpadded()
{
    const Tensor input = torch::randn({2, 64, 12, 12});
    const Tensor weight = ConvShape{64, 64}.randomKernel(0.05);
    const PassScope exact({});
    expect(torch::allclose(convolution(input, weight, {}, 1, 3),
                           torch::conv2d(input, weight, {}, 1, 3, 3), 1e-3, 1e-4));
    expect(torch::allclose(convolution(input, weight, {}, 1, 1, Padding::Valid),
                           torch::conv2d(input, weight), 1e-3, 1e-4));
}

} // namespace

std::vector<Case> detectorCases()
{
    return {{"Inception's tensors have timm's names", inceptionsTensorsHaveTimmsNames},
            {"tensors have their published names", tensorsHaveTheirPublishedNames},
            {"class parameters are those that grow with the classes",
             classParametersAreThoseThatGrowWithTheClasses},
            {"convolutions can be dilated or unpadded", convolutionsCanBeDilatedOrUnpadded}};
}

} // namespace headroom::test

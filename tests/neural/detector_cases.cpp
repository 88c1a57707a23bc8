#include "engine/catalogue/catalogue.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/boxes/padded_targets.h"
#include "engine/neural/device/hardware.h"
#include "engine/neural/inference/predictor.h"
#include "engine/neural/layers/transformer.h"
#include "engine/neural/models/registry.h"
#include "engine/neural/stepping/synthetic.h"
#include "engine/text/text.h"
#include "tests/neural/cases.h"

namespace headroom::test {
namespace {

/// Puts a keypoint at the centre of each box, and learns to make pooled features sum to one.
class CentreHead : public RoiHead {
public:
    NamedTensors losses(const RoiAlign& features, std::span<const Target> targets,
                        const BatchStats& batch) const override
    {
        Tensor sum = torch::zeros({});
        for (std::int64_t image = 0; const Target& target : targets) {
            const Tensor boxes = boxesOf(target);
            const Tensor pooled =
                features(boxes, 1, torch::full({boxes.size(0)}, image++, torch::kLong));
            sum = sum + (m_layer->forward(pooled.flatten(1)) - 1).square().sum();
        }
        return {{"centre", sum * batch.weightPerObject()}};
    }

    NamedTensors forward(const RoiAlign& /*features*/, const Tensor& boxes) const override
    {
        return {{"centres", centresOf(boxes)}};
    }

    Shape completed(const Shape& shape, const NamedTensors& outputs,
                    std::int64_t row) const override
    {
        const auto centre = outputs.at("centres").accessor<float, 2>()[row];
        return {shape.box, {.keypoints = {{{centre[0], centre[1]}, 2}}}};
    }

private:
    std::shared_ptr<Layer> m_layer = addChild<Linear>(*this, "layer", 64, 1);
};

std::shared_ptr<Detector> nanoWithCentres()
{
    std::shared_ptr<Detector> detector = buildDetector({"fcos-nano", {"a"}});
    detector->addRoiHead("centres", std::make_shared<CentreHead>());
    return detector;
}

void aRoiHeadLearnsTheSameInAnyMicroBatch()
{
    const Hardware cpu = Hardware::open({DeviceId::cpu()});
    const Batch batch = syntheticBatch({64, 64}, 2, 3);
    const auto gradientIn = [&](int microBatch) {
        Replica replica(nanoWithCentres(), *cpu.host);
        for (int first = 0; first < 2; first += microBatch)
            expect(replica.pass(replica.load(batch, first, microBatch), batch.stats, {})
                       .contains("centre"));
        return replica.model().state().at("centres.layer.weight").grad();
    };
    const Tensor apart = gradientIn(1);
    expect(apart.norm().item<double>() > 0 && torch::allclose(apart, gradientIn(2), 1e-4, 1e-6));
}

void aRoiHeadsShapesArriveInSourcePixels()
{
    const std::shared_ptr<Detector> detector = nanoWithCentres();
    const cv::Mat rgb(200, 300, CV_8UC3, cv::Scalar::all(90));
    const InputView view{.size = 256};
    const std::array input{InputImage::of(rgb, view)};
    const Predictor::Found found =
        Predictor(Predictor::passOf(*detector), view, ScoreCutoff::forScoring()).predict(input, 1);
    int inside = 0;
    for (const auto& [shape, label, score] : found.at(0)) {
        if (shape.box.x > 0 && shape.box.y > 0 && shape.box.right() < 299 &&
            shape.box.bottom() < 199) {
            const Point centre = shape.keypoints().at(0).position;
            expectBelow(
                std::hypot(centre.x - shape.box.centre().x, centre.y - shape.box.centre().y), 1e-3);
            ++inside;
        }
    }
    expect(inside > 10);
}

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
            buildDetector({modelOursTheirs[0], {"a"}})->publishedNames().translator();
        expect(publishedName(modelOursTheirs[1]).value_or("-") == modelOursTheirs[2], row);
    }
}

void classParametersAreThoseThatGrowWithTheClasses()
{
    for (const char* model : {"fcos-nano", "dfine-n", "ssd-mobilenetv1", "yolov3",
                              "faster-rcnn-resnet50", "detr-resnet-50"}) {
        const NamedTensors ofOne = buildDetector({model, {"a"}})->state();
        const std::shared_ptr<Detector> ofThree = buildDetector({model, {"a", "b", "c"}});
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
    return {{"a RoI head learns the same in any micro-batch", aRoiHeadLearnsTheSameInAnyMicroBatch},
            {"a RoI head's shapes arrive in source pixels", aRoiHeadsShapesArriveInSourcePixels},
            {"tensors have their published names", tensorsHaveTheirPublishedNames},
            {"class parameters are those that grow with the classes",
             classParametersAreThoseThatGrowWithTheClasses},
            {"convolutions can be dilated or unpadded", convolutionsCanBeDilatedOrUnpadded}};
}

} // namespace headroom::test

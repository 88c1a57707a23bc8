// For tests/reference: reads tensors from a file, and writes what Headroom makes of them.

#include "engine/catalogue/coco_classes.h"
#include "engine/core/error.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/boxes/candidates.h"
#include "engine/neural/layers/roi_align.h"
#include "engine/neural/models/dfine/denoising.h"
#include "engine/neural/models/rcnn/box_head.h"
#include "engine/neural/models/registry.h"
#include "engine/neural/weights/loading.h"
#include "engine/neural/weights/tensor_file.h"
#include "engine/postprocessing/nms.h"

#include <iostream>

using namespace headroom;

namespace {

using namespace dfine;
using namespace rcnn;

using Words = std::span<char*>;

/// -> [detections, 6]: corners, label, score
Tensor tableOf(const std::vector<Detection>& detections)
{
    std::vector<double> values;
    for (const auto& [shape, label, score] : detections)
        values.insert(values.end(), {shape.box.x, shape.box.y, shape.box.right(),
                                     shape.box.bottom(), static_cast<double>(label), score});
    return torch::tensor(values, torch::kFloat).view({-1, 6});
}

std::shared_ptr<Detector> published(Words modelAndFile)
{
    const ModelDescription description{modelAndFile[0], cocoClasses(), {}, true};
    const DescribedModel network{description, buildNetwork(description)};
    SafetensorsReader file(modelAndFile[1]);
    loadWeights(network, file);
    return std::dynamic_pointer_cast<Detector>(network.module);
}

NamedTensors features(const NamedTensors& given, Words words)
{
    const auto detector = published(words);
    NamedTensors levels;
    for (const Tensor& level :
         detector->backbone().forward(detector->normalised(given.at("images").to(torch::kByte))))
        levels.emplace(std::to_string(levels.size()), level);
    if (given.contains("pooled")) {
        const auto modules = detector->named_modules();
        levels["hidden"] = modules["head.regions.hidden"]->as<Layer>()->forward(given.at("pooled"));
    }
    return levels;
}

NamedTensors detections(const NamedTensors& given, Words words)
{
    return {{"found",
             tableOf(published(words)->detect(given.at("images").to(torch::kByte), {0, 2}).at(0))}};
}

/// From rows of corners and a label.
Target targetOf(const Tensor& objects)
{
    Target target{.noiseKey = 7};
    for (const Tensor& row : objects.unbind()) {
        const auto at = [&row](int index) { return row[index].item<double>(); };
        target.objects.push_back(
            {Box::spanning({at(0), at(1)}, {at(2), at(3)}), row[4].item<int>()});
    }
    return target;
}

/// As in a training pass, with the denoising queries that D-FINE draws.
NamedTensors losses(const NamedTensors& given, Words words)
{
    const Tensor images = given.at("images").to(torch::kByte);
    const Target target = targetOf(given.at("objects"));
    BatchStats stats;
    stats.add(target);

    const Tensor extent = torch::tensor({images.size(2), images.size(1)}).repeat(2);
    const Denoising noise = Denoising::of(boxesOf(target) / extent, labelsOf(target),
                                          std::ssize(cocoClasses()), Random{target.noiseKey});
    const torch::AutoGradMode recording(true);
    const PassScope scope({});
    const auto detector = published(words);
    NamedTensors result = detector->losses(images, {&target, 1}, stats);
    result.begin()->second.backward();
    const std::vector<Tensor> backbone = detector->backbone().parameters();
    result["stem_gradient"] = std::ranges::find(backbone, 4, &Tensor::dim)->grad();
    result["noisy_labels"] = noise.labels;
    result["noisy_boxes"] = noise.boxes;
    return result;
}

NamedTensors pooling(const NamedTensors& given, Words /*words*/)
{
    std::vector<Tensor> maps;
    for (const char* level : {"0", "1", "2", "3"})
        maps.push_back(given.at(level).unsqueeze(0));
    const RoiAlign align(maps, 4);
    return {{"7", align(given.at("boxes"), 7)}, {"14", align(given.at("boxes"), 14)}};
}

/// One object for each region, from a picture of its mask or from rows of x, y and a visibility.
TargetObject objectAt(const NamedTensors& given, std::int64_t row)
{
    ShapeParts parts;
    if (given.contains("masks")) {
        const Tensor pixels = given.at("masks")[row].t().contiguous();
        RunLengthsBuilder runs(
            {static_cast<int>(pixels.size(0)), static_cast<int>(pixels.size(1))});
        for (const Tensor& place : pixels.flatten().nonzero().unbind())
            runs.add(place.item<std::int64_t>(), 1);
        parts.mask = Mask(runs.finish());
    } else {
        for (const Tensor& point : given.at("keypoints")[row].unbind())
            parts.keypoints.push_back(
                {{point[0].item<double>(), point[1].item<double>()}, point[2].item<int>()});
    }
    return {{{}, parts}, given.at("labels")[row].item<int>()};
}

/// The head of Mask R-CNN or Keypoint R-CNN, with the weights that are given under its own names.
NamedTensors regions(const NamedTensors& given, Words /*words*/)
{
    Skeleton skeleton;
    skeleton.nameUpTo(17);
    const auto detector = std::dynamic_pointer_cast<Detector>(
        buildNetwork({.name = "faster-rcnn-resnet50",
                      .classes = {"a", "b", "c"},
                      .task = given.contains("masks") ? TaskKind::Masks : TaskKind::Keypoints,
                      .skeletons = std::vector(3, skeleton)}));
    const RoiHead& head = *detector->roiHead();
    for (const auto& parameter : head.named_parameters())
        parameter.value().copy_(given.at(parameter.key()));

    const Tensor& boxes = given.at("boxes");
    const auto corners = boxes.accessor<float, 2>();
    std::vector<TargetObject> objects(static_cast<std::size_t>(boxes.size(0)));
    Regions all;
    for (TargetObject& object : objects) {
        object = objectAt(given, std::ssize(all));
        all.push_back({boxOf(corners[std::ssize(all)]), &object});
    }
    const RoiAlign features(std::vector{given.at("features")}, 4);
    NamedTensors result = head.losses(features, {&all, 1}, {.images = 1});
    result["logits"] =
        head.logitsOf(features(boxes, 14), given.at("labels").to(torch::kLong)).contiguous();
    return result;
}

NamedTensors suppression(const NamedTensors& given, Words /*words*/)
{
    const Tensor& scores = given.at("scores");
    const std::vector<Detection> ranked =
        selectDetections({Candidates{scores.unsqueeze(0), given.at("boxes").unsqueeze(0)}}, {}, {})
            .at(0);
    std::vector<Detection> survivors;
    for (const std::size_t place : nms(ranked, {0.5, 0, ranked.size()}))
        survivors.push_back(ranked[place]);
    return {{"found", tableOf(survivors)}};
}

} // namespace

int main(int argc, char* argv[])
try {
    const std::map<std::string, NamedTensors (*)(const NamedTensors&, Words)> tasks{
        {"features", features}, {"detections", detections}, {"losses", losses},
        {"pooling", pooling},   {"regions", regions},       {"suppression", suppression}};
    const Words words(argv, static_cast<std::size_t>(argc));
    if (argc != 4 && argc != 6)
        throw badInput("give TASK INPUT OUTPUT [MODEL WEIGHTS]");

    SafetensorsReader input(words[2]);
    NamedTensors given;
    for (const std::string& name : input.names())
        readTensor(input, name, given[name] = torch::empty(input.layout(name).shape));
    const torch::NoGradGuard noGrad;
    writeTensors(words[3], tasks.at(words[1])(given, words.subspan(4)), {});
    return 0;
} catch (const std::exception& exception) {
    std::cerr << exception.what() << '\n';
    return 1;
}

#include "engine/catalogue/catalogue.h"

#include "engine/text/phrases.h"

#include <algorithm>
#include <format>
#include <map>

namespace headroom {
namespace {

constexpr const char* apache = "Apache-2.0";
/// Of the kernels in timm's a1 ResNets, which are over ten times as large as most others.
constexpr double a1Scale = 0.24;

HubFile weightsIn(std::string repository, std::string revision = "main", std::string sha256 = {},
                  Bytes bytes = 0)
{
    return {std::move(repository), std::move(revision), "model.safetensors", std::move(sha256),
            bytes};
}

PublishedWeights imageNet(HubFile file, std::string licence = apache)
{
    return {std::move(file), "ImageNet", std::move(licence)};
}

PublishedWeights coco(HubFile file)
{
    return {std::move(file), "COCO", apache};
}

// NOLINTNEXTLINE(readability-function-size): a table, with no logic.
std::vector<CatalogueEntry>& catalogueRows()
{
    static const PublishedWeights resNet18 = imageNet(
        weightsIn("timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf",
                  "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612", 46'807'446));
    static const PublishedWeights resNet50 = imageNet(
        weightsIn("timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef",
                  "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb", 102'469'840));
    static const PublishedWeights detr = coco(
        weightsIn("facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
                  "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81", 166'587'896));
    using enum TaskKind;
    static const std::vector ofFcos{Boxes, Masks, Keypoints, Oriented};
    static const std::vector onPyramid{Boxes, Masks, Keypoints};
    static std::vector<CatalogueEntry> entries{
        {.name = "fcos-resnet18",
         .summary = "Quick, and accurate with a few hundred images",
         .pretrained = resNet18,
         .lighter = "fcos-nano",
         .recipe = {.backboneRate = 2.5, .kernelScale = a1Scale, .optimizer = "muon"},
         .footprint = {11'984'225, 489 * mebibyte, 1},
         .offersFineLevel = true,
         .tasks = ofFcos},
        {.name = "fcos-resnet50-c4",
         .summary = "Starts from features that know objects, for small, crowded or unusual ones",
         .pretrained = detr,
         .lighter = "fcos-nano",
         .recipe = {.backboneRate = 2.5, .kernelScale = a1Scale, .freeze = 3, .optimizer = "muon"},
         .footprint = {10'442'081, 450 * mebibyte, 0.65},
         .offersFineLevel = true,
         .tasks = ofFcos},
        {.name = "fcos-resnet50",
         .summary = "Larger and slower, for harder data",
         .pretrained = resNet50,
         .lighter = "fcos-resnet18",
         .recipe = {.backboneRate = 2.5, .kernelScale = a1Scale, .optimizer = "muon"},
         .footprint = {25'384'321, 927 * mebibyte, 0.45},
         .offersFineLevel = true,
         .tasks = ofFcos},
        {.name = "fcos-nano",
         .summary = "Small and fast; trains from scratch with no download",
         .recipe = {.backboneRate = 2.5, .optimizer = "muon"},
         .footprint = {1'803'921, 279 * mebibyte, 3.5},
         .offersFineLevel = true,
         .tasks = ofFcos},
        {.name = "detr-resnet-50",
         .summary = "Already knows everyday objects, and learns large ones from a few images",
         .pretrained = detr,
         .lighter = "fcos-resnet50-c4",
         .recipe = {.learningRate = 0.0001,
                    .backboneRate = 0.1,
                    .freeze = 3,
                    .slowsForSmallBatches = false},
         .footprint = {41'525'282, 1126 * mebibyte, 0.5},
         .maxObjects = detrQueries},
        {.name = "dfine-n",
         .summary = "A small transformer, pretrained on everyday objects",
         .pretrained = coco(weightsIn("ustc-community/dfine-nano-coco")),
         .lighter = "fcos-nano",
         .recipe = {0.0004, 0.5},
         .footprint = {3'715'551, 386 * mebibyte, 0.6},
         .maxObjects = dfineQueries},
        {.name = "dfine-s",
         .summary = "A larger transformer, with a finer feature level for small objects",
         .pretrained = coco(weightsIn("ustc-community/dfine-small-coco")),
         .lighter = "dfine-n",
         .recipe = {0.0002, 0.5},
         .footprint = {10'192'295, 550 * mebibyte, 0.26},
         .maxObjects = dfineQueries},
        {.name = "ssd-mobilenetv1",
         .summary = "A light single-shot detector, for large objects",
         .pretrained = imageNet(weightsIn("timm/mobilenetv1_100.ra4_e3600_r224_in1k")),
         .lighter = "fcos-nano",
         .recipe = {0.001, 0.5},
         .footprint = {5'496'326, 421 * mebibyte, 1.5}},
        {.name = "yolov3",
         .summary = "Darknet-53, with anchors fitted to your boxes",
         .pretrained = imageNet(weightsIn("timm/darknet53.c2ns_in1k")),
         .lighter = "fcos-resnet18",
         .recipe = {0.0005, 0.5, true},
         .footprint = {61'488'022, 1642 * mebibyte, 0.25}},
        {.name = "faster-rcnn-resnet50",
         .summary = "A two-stage detector with a feature pyramid",
         .pretrained = resNet50,
         .lighter = "fcos-resnet18",
         .recipe = {.learningRate = 0.0003, .backboneRate = 2.5, .kernelScale = a1Scale},
         .footprint = {41'297'109, 1419 * mebibyte, 0.11},
         .maxObjects = 1000,
         .tasks = onPyramid},
        {.name = "faster-rcnn-resnet101",
         .summary = "A two-stage detector with a deeper backbone",
         .pretrained = imageNet(weightsIn("timm/resnet101.a1_in1k")),
         .lighter = "faster-rcnn-resnet50",
         .recipe = {.learningRate = 0.0003, .backboneRate = 2.5, .kernelScale = a1Scale},
         .footprint = {60'237'013, 1897 * mebibyte, 0.09},
         .maxObjects = 1000,
         .tasks = onPyramid},
        {.name = "faster-rcnn-vgg16",
         .summary = "The original Faster R-CNN, with a large fully connected head",
         .pretrained =
             imageNet(weightsIn("timm/vgg16.tv_in1k", "main",
                                "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
                                553'432'986),
                      "BSD-3-Clause"),
         .lighter = "faster-rcnn-resnet50",
         .recipe = {0.0001, 0.5},
         .footprint = {136'675'714, 3658 * mebibyte, 0.07},
         .maxObjects = 300},
        {.name = "faster-rcnn-inception-resnet-v2",
         .summary = "A two-stage detector on a very deep backbone",
         .pretrained = imageNet(weightsIn(
             "timm/inception_resnet_v2.tf_in1k", "836b07d7d599da247de92f148c7a07fda18afced",
             "dbea26b13a5fc8351919fed6a94222c0577ce324b2765fd081a798f837ca9d72", 223'748'230)),
         .lighter = "faster-rcnn-resnet50",
         .recipe = {.learningRate = 0.0003, .backboneRate = 2.5, .kernelScale = a1Scale},
         .footprint = {71'907'893, 2176 * mebibyte, 0.1},
         .maxObjects = 1000,
         .tasks = onPyramid},
        {.name = "gated-scnn-resnet18",
         .summary = "Gives each pixel a class, with a second stream that follows outlines",
         .pretrained = resNet18,
         .recipe = {.learningRate = 0.002,
                    .backboneRate = 2.5,
                    .kernelScale = a1Scale,
                    .optimizer = "muon"},
         .footprint = {11'872'719, 787 * mebibyte, 0.6},
         .tasks = {Semantic}},
        {.name = "gated-scnn-resnet50",
         .summary = "A larger and slower Gated-SCNN, for harder data",
         .pretrained = resNet50,
         .lighter = "gated-scnn-resnet18",
         .recipe = {.learningRate = 0.002,
                    .backboneRate = 2.5,
                    .kernelScale = a1Scale,
                    .optimizer = "muon"},
         .footprint = {26'662'415, 1238 * mebibyte, 0.3},
         .tasks = {Semantic}},
    };
    return entries;
}

const std::vector<ModelAlias>& aliases()
{
    static const std::vector<ModelAlias> all{
        {"mask-rcnn-resnet50",
         "faster-rcnn-resnet50",
         TaskKind::Masks,
         "Mask R-CNN: faster-rcnn-resnet50 with the task masks",
         {43'920'086, 1462 * mebibyte, 0.09}},
        {"keypoint-rcnn-resnet50",
         "faster-rcnn-resnet50",
         TaskKind::Keypoints,
         "Keypoint R-CNN: faster-rcnn-resnet50 with the task keypoints",
         {59'004'118, 1759 * mebibyte, 0.07}}};
    return all;
}

} // namespace

const std::vector<CatalogueEntry>& catalogue()
{
    return catalogueRows();
}

void addToCatalogue(CatalogueEntry entry)
{
    catalogueRows().push_back(std::move(entry));
}

std::vector<std::string> modelNames()
{
    std::vector<std::string> names;
    for (const CatalogueEntry& entry : catalogue())
        names.push_back(entry.name);
    return names;
}

const CatalogueEntry& catalogueEntry(std::string_view name)
{
    const ModelAlias* alias = findAlias(name);
    const auto found =
        std::ranges::find(catalogue(), alias ? alias->model : name, &CatalogueEntry::name);
    if (found == catalogue().end())
        throw badInput(std::format("there is no model named '{}'", name), {},
                       "choose one of " + join(modelNames(), ", "));
    return *found;
}

const CatalogueEntry& usualModelFor(TaskKind task)
{
    return *std::ranges::find_if(
        catalogue(), [task](const CatalogueEntry& entry) { return entry.offers(task); });
}

const ModelAlias* findAlias(std::string_view name)
{
    const auto found = std::ranges::find(aliases(), name, &ModelAlias::name);
    return found == aliases().end() ? nullptr : &*found;
}

std::vector<CatalogueEntry> listedModels()
{
    std::vector<CatalogueEntry> rows = catalogue();
    for (const ModelAlias& alias : aliases()) {
        CatalogueEntry& row = rows.emplace_back(catalogueEntry(alias.model));
        row.name = alias.name;
        row.summary = alias.summary;
        row.footprint = alias.footprint;
        row.tasks = {alias.task};
    }
    return rows;
}

std::string measuredAccuracyOf(const std::string& model)
{
    static const std::map<std::string, std::string> figures{
        {"fcos-resnet50-c4", "0.61"},
        {"detr-resnet-50", "0.41 (val)"},
        {"ssd-mobilenetv1", "0.46 from scratch"},
        {"yolov3", "0.44 from scratch"},
        {"dfine-n", "0.32 from scratch"},
        {"dfine-s", "0.34 from scratch"}};
    return figures.contains(model) ? figures.at(model) : "";
}

const PublishedWeights& promptableWeights()
{
    static const PublishedWeights weights{
        weightsIn("facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5",
                  "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7", 155'908'064),
        "SA-1B and SA-V", apache};
    return weights;
}

const CatalogueEntry& readyMadeModel()
{
    return catalogueEntry("detr-resnet-50");
}

} // namespace headroom

#include "engine/neural/quick/feature_extractor.h"

#include "engine/catalogue/catalogue.h"
#include "engine/catalogue/coco_classes.h"
#include "engine/imaging/fingerprinting.h"
#include "engine/loader/input_image.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/transfer.h"
#include "engine/neural/models/detr/detr_head.h"
#include "engine/neural/models/detr/detr_models.h"
#include "engine/neural/weights/loading.h"
#include "engine/neural/weights/tensor_file.h"
#include "engine/system/derived_files.h"

namespace headroom::quick {
namespace {

const DerivedFiles featureFiles{"features", ".safetensors", gibibyte + gibibyte / 2};

} // namespace

FrozenFeatures FeatureExtractor::extract(const Tensor& image)
{
    const torch::NoGradGuard noGrad;
    if (!m_detr) {
        const auto detr = detr::buildDetr(8, {.norm = Norm::FrozenBatch,
                                              .classes = std::ssize(cocoClasses()),
                                              .classNames = cocoClasses()});
        SafetensorsReader file(m_weights);
        loadWeights({ModelDescription::ofPublished(readyMadeModel().name, 0, {}), detr}, file);
        if (!m_device.is_cpu())
            detr->setMemoryFormat(torch::MemoryFormat::Contiguous);
        detr->to(m_device);
        m_detr = detr;
    }
    const auto& head = static_cast<const detr::DetrHead&>(m_detr->head());
    const Features maps = m_detr->backbone().forward(m_detr->normalised(upload(image, m_device)));
    const Tensor queries = head.embeddings(maps.back());
    const auto [logits, boxes, extent] = head.outputsOf(queries, maps.back());
    return {{maps[0].to(torch::kHalf).cpu(), maps[1].to(torch::kHalf).cpu()},
            queries[0].cpu(),
            fromCentres(boxes[0].cpu()) * extent,
            1 - logits[0].cpu().softmax(1).select(1, -1)};
}

Path FeatureExtractor::cache(const Path& image, const ModelDescription& model)
{
    const auto [bytes, time] = stampOf(image);
    Path file = featureFiles.pathFor(std::format("{} {} {} {} {}", toUtf8(image), bytes, time,
                                                 model.view.size, model.mapping.key()));
    if (!DerivedFiles::reuse(file)) {
        const InputImage input = InputImage::of(readImage(image, model.mapping), model.view);
        const cv::Mat canvas = padded(input.rgb, model.view.padded(sizeOf(input.rgb)));
        const auto [maps, queries, boxes, objectness] =
            extract(torch::from_blob(canvas.data, {1, canvas.rows, canvas.cols, 3}, torch::kByte));
        const NamedTensors tensors{{"stride8", maps[0]},
                                   {"stride16", maps[1]},
                                   {"queries", queries},
                                   {"boxes", boxes},
                                   {"objectness", objectness}};
        featureFiles.makeRoom();
        writeTensorsAsTheyAre(file, tensors);
    }
    return file;
}

FrozenFeatures readFeatures(const Path& file, Maps maps)
{
    SafetensorsReader reader(file);
    const auto read = [&reader](const std::string& name, torch::Dtype type) {
        const Tensor tensor = torch::empty(reader.layout(name).shape, type);
        readTensor(reader, name, tensor);
        return tensor;
    };
    return {maps == Maps::Wanted
                ? Features{read("stride8", torch::kHalf), read("stride16", torch::kHalf)}
                : Features(),
            read("queries", torch::kFloat), read("boxes", torch::kFloat),
            read("objectness", torch::kFloat)};
}

} // namespace headroom::quick

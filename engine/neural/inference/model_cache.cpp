#include "engine/neural/inference/model_cache.h"

#include "engine/neural/boxes/candidates.h"
#include "engine/neural/quick/quick_head.h"
#include "engine/neural/weights/loading.h"
#include "engine/onnx/session.h"

namespace headroom {
namespace {

Predictor::Pass libTorchPass(const ModelSource& source, torch::Device device)
{
    const std::shared_ptr<Network> network = trainedNetwork(source.description, source.file).module;
    // A card convolves channels-last faster only in half precision.
    if (!device.is_cpu())
        network->setMemoryFormat(torch::MemoryFormat::Contiguous);
    network->to(device);
    const auto owningNetwork = [&network]<typename Kind>(const Kind& pass) -> Predictor::Pass {
        return Kind([network, pass](auto... arguments) { return pass(arguments...); });
    };
    return std::visit(owningNetwork, Predictor::passOf(*network, source.canvas));
}

Predictor::Pass onnxPass(const ModelSource& source)
{
    const auto session = std::make_shared<onnx::Session>(source.file, source.onnxCutoff);
    return [session, model = source.description,
            keypoints = KeypointChannels::of(source.description.skeletons)](
               std::span<const InputImage> inputs, Size /*padded*/, ScoreCutoff /*cutoff*/) {
        Predictor::Found found;
        for (const InputImage& input : inputs)
            found.push_back(model.task == TaskKind::Semantic
                                ? detectionsIn(session->segment(input.rgb),
                                               static_cast<int>(model.classes.size()))
                                : session->detect(input.rgb, keypoints));
        return found;
    };
}

Predictor::Pass rawOnnxPass(const ModelSource& source)
{
    const auto session = std::make_shared<onnx::Session>(source.file);
    const auto detect = [session, postprocessOptions = session->postprocessOptions(),
                         canvas = *source.canvas](const Tensor& images, ScoreCutoff cutoff) {
        std::vector<cv::Mat> canvases;
        for (const Tensor& image : images.unbind())
            canvases.emplace_back(canvas.height, canvas.width, CV_8UC3, image.data_ptr());
        const auto tensorOf = [](const cv::Mat& batch) {
            return torch::from_blob(batch.data, {batch.size[0], batch.size[1], batch.size[2]});
        };
        const auto [scores, boxes] = session->candidates(canvases);
        return selectDetections({Candidates{tensorOf(scores), tensorOf(boxes)}}, postprocessOptions,
                                cutoff);
    };
    return Predictor::passOf(detect, source.canvas);
}

Predictor::Pass quickPass(const ModelSource& source,
                          std::shared_ptr<quick::FeatureExtractor> extractor)
{
    const auto head = quick::QuickHead::load(source.file, std::ssize(source.description.classes));
    return Predictor::passOf(
        [head, extractor = std::move(extractor)](const Tensor& images, ScoreCutoff cutoff) {
            Predictor::Found found;
            for (const Tensor& image : images.split(1))
                found.push_back(head->detect(extractor->extract(image), cutoff));
            return found;
        });
}

} // namespace

const std::shared_ptr<quick::FeatureExtractor>& ModelCache::extractorFor(const Path& weights,
                                                                         torch::Device device)
{
    if (!m_extractor || !m_extractor->isFor(weights, device))
        m_extractor = std::make_shared<quick::FeatureExtractor>(weights, device);
    return m_extractor;
}

const Predictor::Pass& ModelCache::passFor(const ModelSource& source, torch::Device device)
{
    const Key key{source, stampOf(source.file), device};
    if (m_key != key) {
        m_key.reset();
        m_pass = {}; // First, as there may be no room for both.
        if (source.format != ModelSource::Format::Quick)
            m_extractor.reset();
        if (source.format == ModelSource::Format::Quick)
            m_pass = quickPass(source, extractorFor(source.backbone, device));
        else if (source.format == ModelSource::Format::Onnx)
            m_pass = onnxPass(source);
        else if (source.format == ModelSource::Format::RawOnnx)
            m_pass = rawOnnxPass(source);
        else
            m_pass = libTorchPass(source, device);
        m_key = key;
    }
    return m_pass;
}

} // namespace headroom

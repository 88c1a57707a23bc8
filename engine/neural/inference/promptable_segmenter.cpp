#include "engine/neural/inference/promptable_segmenter.h"

#include "engine/core/stopwatch.h"
#include "engine/geometry/rasterising.h"
#include "engine/imaging/image_file.h"
#include "engine/neural/layers/transfer.h"
#include "engine/neural/weights/tensor_file.h"
#include "engine/planning/planner.h"

namespace headroom {
namespace {

/// An image, a zoomed view of it, the next image and one more. Each takes 20 MiB.
constexpr std::size_t keptEncodings = 4;

/// Stretched to a square, as the model was trained. -> [side, side, 3]
Tensor samInputOf(const cv::Mat& rgb)
{
    const Tensor pixels = torch::from_blob(rgb.data, {1, rgb.rows, rgb.cols, 3}, torch::kByte);
    return at::_upsample_bilinear2d_aa(pixels.permute({0, 3, 1, 2}),
                                       {sam::inputSide, sam::inputSide}, /*align_corners=*/false)[0]
        .permute({1, 2, 0})
        .contiguous();
}

Prompt transformed(const Prompt& prompt, const Transform& transform)
{
    return {prompt.box ? std::optional(transform(*prompt.box)) : std::nullopt,
            transform(prompt.inside), transform(prompt.outside)};
}

} // namespace

void PromptableSegmenter::run(const SegmentJob& job, const Hardware& hardware,
                              const EventSink& sink, const std::function<bool()>& stopRequested)
{
    const torch::NoGradGuard noGrad;
    const Device& device = *hardware.devices.front();
    hardware.setLimit(limitWithin(hardware.supply(), job.resources.memory, device.isCard()));
    if (job.weights != m_weights)
        load(job.weights, device.torchDevice());

    const auto goesOn = [&] {
        sink(PulseEvent{});
        return !stopRequested();
    };
    for (const PromptedImage& image : job.images) {
        const Stopwatch watch;
        std::optional<DetectionsEvent> result;
        try {
            result =
                answer(entryFor(image, job.mapping, device.torchDevice()), image.prompts, goesOn);
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::BadInput)
                throw;
            result = {.problem = error.cause()};
        }
        if (!result)
            return;
        result->seconds = watch.seconds();
        sink(*result);
    }
}

void PromptableSegmenter::load(const Path& weights, torch::Device device)
{
    *this = {};
    const auto model = std::make_shared<sam::Sam>();
    SafetensorsReader file(weights);
    const auto publishedName = sam::Sam::publishedNames().translator();
    for (const auto& parameter : model->named_parameters()) {
        const std::string name = publishedName(parameter.key()).value();
        const std::vector<std::int64_t>& shape = file.layout(name).shape;
        const Tensor& tensor = parameter.value();
        readTensor(file, name,
                   c10::multiply_integers(shape) == tensor.numel() ? tensor.view(shape) : tensor);
    }
    model->to(device);
    m_model = model;
    m_weights = weights;
}

PromptableSegmenter::Entry& PromptableSegmenter::entryFor(const PromptedImage& image,
                                                          const PixelMapping& mapping,
                                                          torch::Device device)
{
    const Key key{image.file, stampOf(image.file), image.window, mapping};
    if (const auto known = std::ranges::find(m_entries, key, &Entry::key);
        known != m_entries.end()) {
        m_entries.splice(m_entries.begin(), m_entries, known);
        return m_entries.front();
    }
    m_entries.resize(std::min(m_entries.size(), keptEncodings - 1));
    cv::Mat rgb = readImage(image.file, mapping);
    const Size size = sizeOf(rgb);
    const Box window =
        intersection(image.window.value_or(Box::covering(size)), Box::covering(size));
    if (window.area() < 1)
        throw badInput("this image has changed size");
    if (image.window)
        rgb = rgb(cv::Rect2d(window.x, window.y, window.width, window.height)).clone();
    const Tensor input = samInputOf(rgb);
    rgb.release();
    return m_entries.emplace_front(
        Entry{key, size, window, m_model->encoder->begin(upload(input, device))});
}

std::optional<DetectionsEvent>
PromptableSegmenter::answer(Entry& entry, std::span<const Prompt> prompts,
                            const std::function<bool()>& goesOn) const
{
    while (!entry.encoding.isDone()) {
        if (!goesOn())
            return std::nullopt;
        m_model->encoder->advance(entry.encoding);
    }
    if (!entry.prepared)
        entry.prepared = m_model->decoder->prepare(std::exchange(entry.encoding, {}).embedding);

    const Transform toInput =
        Transform::fitting(entry.window, {0, 0, sam::inputSide, sam::inputSide});
    DetectionsEvent result{entry.size};
    for (const Prompt& prompt : prompts) {
        if (!result.detections.empty() && !goesOn())
            return std::nullopt;
        const auto [logits, iou] =
            m_model->decoder->decode(*entry.prepared, transformed(prompt, toInput));
        const auto side = static_cast<int>(logits.size(0));
        const Mask mask(positiveRegionOf(
            {logits.const_data_ptr<float>(), static_cast<std::size_t>(logits.numel())},
            {side, side}, entry.window, entry.size));
        result.detections.push_back({Shape::of(mask), 0, iou});
    }
    return result;
}

} // namespace headroom

#include "engine/neural/training/validation.h"

#include "engine/geometry/rasterising.h"
#include "engine/loader/prefetcher.h"
#include "engine/neural/inference/predictor.h"

namespace headroom {
namespace {

constexpr std::size_t imagesToPreview = 6;

PreviewEvent previewOf(std::int64_t step, const Image& image, std::span<const Detection> detections,
                       const std::vector<std::string>& classes)
{
    PreviewEvent preview{step, image.file, image.size};
    for (const Detection& detection :
         detections.first(std::min<std::size_t>(detections.size(), 50))) {
        if (detection.score >= 0.35) {
            preview.detections.push_back(
                {sketchOf(detection.shape), detection.label, detection.score});
            preview.classes.push_back(classes.at(static_cast<std::size_t>(detection.label)));
        }
    }
    return preview;
}

} // namespace

Validation::Validation(const Dataset& dataset, const ModelDescription& description,
                       ImageCache& cache, SupervisorLink& link, LostImages& lost, std::int64_t step)
    : m_dataset(dataset),
      m_description(description),
      m_cache(cache),
      m_link(link),
      m_lost(lost),
      m_step(step),
      m_images(dataset.validationImages()),
      m_evaluator(Task::of(description.task).evaluatorFor(m_images, dataset))
{
}

void Validation::advance(Model& model, const Plan& plan, const std::function<bool()>& isInterrupted)
{
    const Predictor predictor(Predictor::passOf(model), m_description.view,
                              ScoreCutoff::forScoring(), [this] { m_link.pulse(); });
    using ReadResult = std::pair<InputImage, std::optional<Problem>>;
    const auto read = [this](std::int64_t index) {
        const Image& image = *m_images[static_cast<std::size_t>(index)];
        ReadResult result;
        result.second = problemWith(image, [&] {
            result.first = m_cache.readInput(image, m_description.mapping, m_description.view);
        });
        return result;
    };
    Prefetcher<ReadResult> reader(read, static_cast<std::int64_t>(m_next), plan.loaderThreads,
                                  plan.validationDepth, std::ssize(m_images));
    const auto atOnce = static_cast<std::size_t>(predictor.imagesFor(plan.validationBatch));
    do {
        std::vector<InputImage> frames;
        std::optional<Problem> problem;
        while (!problem && frames.size() < std::min(atOnce, m_images.size() - m_next)) {
            InputImage frame;
            std::tie(frame, problem) = reader.take();
            if (!problem)
                frames.push_back(frame);
        }
        for (const std::vector<Detection>& found : predictor.predict(frames, plan.validationBatch))
            add(found);
        if (problem) {
            m_lost.add(m_step, *problem);
            ++m_next;
        }
    } while (!isDone() && !isInterrupted());
}

void Validation::add(std::span<const Detection> detections)
{
    const Image& image = *m_images[m_next];
    m_evaluator->process(Task::of(m_description.task).truthsOf(image, m_dataset), detections);
    if (m_next++ < imagesToPreview)
        m_link.emit(previewOf(m_step, image, detections, m_description.classes));
}

} // namespace headroom

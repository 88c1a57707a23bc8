#pragma once

#include "engine/catalogue/model_description.h"
#include "engine/loader/image_cache.h"
#include "engine/neural/models/model.h"
#include "engine/neural/training/lost_images.h"
#include "engine/planning/plan.h"
#include "engine/tasks/task.h"

namespace headroom {

/// One scoring of a dataset's validation images, which can be interrupted and taken up again.
class Validation {
public:
    /// All must outlive it. `step` goes into the previews that it sends.
    Validation(const Dataset& dataset, const ModelDescription& description, ImageCache& cache,
               SupervisorLink& link, LostImages& lost, std::int64_t step);

    bool isDone() const { return m_next == m_images.size(); }
    Scores scores() const { return m_evaluator->evaluate(); }

    /// Scores the next batch, and more until it is done or `isInterrupted`. It leaves out an image
    /// that is lost. What it has scored
    /// stays if it throws, and it holds no images once it has returned.
    void advance(Model& model, const Plan& plan, const std::function<bool()>& isInterrupted);

private:
    void add(std::span<const Detection> detections);

    const Dataset& m_dataset;
    const ModelDescription& m_description;
    ImageCache& m_cache;
    SupervisorLink& m_link;
    LostImages& m_lost;
    std::int64_t m_step;
    std::vector<const Image*> m_images;
    std::size_t m_next = 0;
    std::unique_ptr<Evaluator> m_evaluator;
};

} // namespace headroom

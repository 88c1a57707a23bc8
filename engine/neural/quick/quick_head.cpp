#include "engine/neural/quick/quick_head.h"

#include "engine/neural/quick/dense_head.h"
#include "engine/neural/quick/query_head.h"
#include "engine/neural/weights/tensor_file.h"

namespace headroom::quick {

std::shared_ptr<QuickHead> QuickHead::load(const Path& file, std::int64_t classes)
{
    const torch::NoGradGuard noGrad;
    SafetensorsReader reader(file);
    std::shared_ptr<QuickHead> head;
    if (QuickScore::of(reader.metadata()).isDense)
        head = std::make_shared<DenseHead>(classes);
    else
        head = std::make_shared<QueryHead>(classes);
    for (const auto& parameter : head->named_parameters())
        readTensor(reader, parameter.key(), parameter.value());
    return head;
}

void QuickHead::save(const Path& file, const QuickScore& score) const
{
    NamedTensors tensors;
    for (const auto& parameter : named_parameters())
        tensors[parameter.key()] = parameter.value().detach();
    writeTensors(file, tensors, score.toMetadata());
}

std::vector<Detection> QuickHead::detect(const FrozenFeatures& features, ScoreCutoff cutoff)
{
    const torch::NoGradGuard noGrad;
    Candidates found = candidates(features);
    // Each place stands for one object, of its likeliest class.
    found.scores = (found.scores.logit(1e-6) + m_shift).sigmoid() *
                   (found.scores == found.scores.amax(2, true));
    return selectDetections({found}, {.maxIou = m_maxIou}, cutoff).front();
}

void QuickHead::calibrate(double threshold)
{
    m_shift.fill_(std::log(1 / std::clamp(threshold, 0.05, 0.9) - 1));
}

} // namespace headroom::quick

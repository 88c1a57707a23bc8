#include "engine/neural/quick/query_head.h"

#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/stepping/optimizer.h"

namespace headroom::quick {
namespace {

constexpr std::int64_t queryWidth = 256;
constexpr int querySteps = 200;
constexpr double ridge = 2;

/// For each object, the query that suits it best learns their IoU as its score. -> [100, classes]
Tensor wantedScoresOf(const Lesson& lesson, std::int64_t classes)
{
    const FrozenFeatures& features = lesson.features;
    const Tensor wanted = torch::zeros({features.boxes.size(0), classes});
    for (const TargetObject& object : lesson.target.objects) {
        const Tensor overlaps = boxIou(toCorners({&object.shape.box, 1}), features.boxes);
        const auto best = (overlaps + 0.3 * features.objectness).argmax().item<std::int64_t>();
        wanted[best][object.label].clamp_min_(overlaps[best]);
    }
    return wanted;
}

/// The queries whose scores the lesson says something about. -> [100]
Tensor judgedQueriesOf(const Lesson& lesson)
{
    const Tensor& boxes = lesson.features.boxes;
    if (!lesson.rejected.empty())
        return (boxIou(toCorners(lesson.rejected).unsqueeze(1), boxes) > 0.5).any(0);
    return ~containsPoints(toCorners(lesson.target.ignored), centresOf(boxes)).any(0);
}

} // namespace

QueryHead::QueryHead(std::int64_t classes)
    : QuickHead(0.6),
      m_weight(register_parameter("weight", torch::zeros({classes, queryWidth}), false)),
      m_bias(register_parameter("bias", torch::zeros({classes}), false))
{
}

void QueryHead::learn(const Lessons& lessons, const Device& cpu)
{
    const torch::NoGradGuard noGrad;
    std::vector<Tensor> rows;
    std::vector<Tensor> scores;
    for (const Lesson* lesson : lessons) {
        const Tensor wanted = wantedScoresOf(*lesson, m_bias.size(0));
        const Tensor judged = judgedQueriesOf(*lesson) | (wanted > 0).any(1);
        rows.push_back(lesson->features.queries.index({judged}));
        scores.push_back(wanted.index({judged}));
    }
    const auto [deviation, mean] = torch::std_mean(torch::cat(rows), 0);
    const Tensor inputs = (torch::cat(rows) - mean) / (deviation + 1e-6);
    const Tensor wanted = torch::cat(scores);

    m_weight.zero_().mutable_grad() = torch::zeros_like(m_weight);
    m_bias.fill_(-4).mutable_grad() = torch::zeros_like(m_bias);
    Optimizer adam(Optimizer::Kind::AdamW, {{{{"weight", m_weight}, {"bias", m_bias}}}}, cpu);
    adam.setOffloaded(false);
    // Logistic regression with a ridge, whose gradient is short enough to spell out.
    for (int step = 1; step <= querySteps; ++step) {
        const Tensor errors = torch::linear(inputs, m_weight, m_bias).sigmoid_().sub_(wanted);
        m_weight.grad().copy_(torch::addmm(m_weight, errors.t(), inputs, 2 * ridge));
        m_bias.grad().copy_(errors.sum(0));
        adam.step(0.015, step);
    }
    m_weight.div_(deviation + 1e-6);
    m_bias.sub_(m_weight.mv(mean));
}

Candidates QueryHead::candidates(const FrozenFeatures& features)
{
    return {torch::linear(features.queries, m_weight, m_bias).sigmoid().unsqueeze(0),
            features.boxes.unsqueeze(0)};
}

} // namespace headroom::quick

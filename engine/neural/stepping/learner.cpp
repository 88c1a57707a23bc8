#include "engine/neural/stepping/learner.h"

#include "engine/neural/stepping/synthetic.h"

namespace headroom {
namespace {

constexpr int stepsBeforeDoublingTheScale = 500;
constexpr double largestLossScale = 65'536;

std::vector<ParameterGroup> groupsOf(const Model& model, const Settings& settings,
                                     std::optional<std::string_view> pretrainedPrefix)
{
    std::vector<ParameterGroup> groups;
    for (const bool pretrained : {false, true}) {
        for (const bool decays : {false, true}) {
            ParameterGroup group{model.trainable(),
                                 pretrained ? settings.effectiveBackboneRate() : 1,
                                 decays ? settings.effectiveWeightDecay() : 0};
            std::erase_if(group.parameters, [&](const auto& item) {
                return pretrained !=
                           (pretrainedPrefix && item.first.starts_with(*pretrainedPrefix)) ||
                       decays != (item.second.dim() > 1);
            });
            groups.push_back(std::move(group));
        }
    }
    return groups;
}

} // namespace

Learner::Learner(const ModelMaker& makeModel, const Hardware& hardware, const Settings& settings,
                 std::optional<std::string_view> pretrainedPrefix)
    : m_replicas(makeModel, hardware),
      m_optimizer(settings.optimizer == "sgd" ? Optimizer::Kind::Sgd : Optimizer::Kind::AdamW,
                  groupsOf(model(), settings, pretrainedPrefix), m_replicas.lead().device()),
      m_average(settings.average ? model().trainable() : NamedTensors(),
                m_replicas.lead().device()),
      m_clipNorm(settings.clipNorm)
{
}

Gradient Learner::computeGradient(const Batch& batch, const Plan& plan)
{
    if (plan.precision != "fp16")
        return gradientAt(1, batch, plan);

    if (++m_stepsAtThisScale > stepsBeforeDoublingTheScale) {
        m_lossScale = std::min(2 * m_lossScale, largestLossScale);
        m_stepsAtThisScale = 0;
    }
    // The usual scaler skips a step that overflows. Repeating it keeps the run's result.
    Gradient gradient = gradientAt(m_lossScale, batch, plan);
    while (std::isfinite(gradient.loss) && !gradient.isFinite() && m_lossScale > 1) {
        m_stepsAtThisScale = 0;
        gradient = gradientAt(m_lossScale /= 2, batch, plan);
    }
    // Then fp16 cannot hold the activations themselves.
    if (!gradient.isFinite()) {
        Plan exact = plan;
        exact.precision = "fp32";
        return gradientAt(1, batch, exact);
    }
    return gradient;
}

Gradient Learner::gradientAt(double lossScale, const Batch& batch, const Plan& plan)
{
    Gradient gradient{m_replicas.backpropagate(batch, plan, lossScale)};
    if (lossScale != 1)
        at::_foreach_div_(m_replicas.lead().gradients(), lossScale);
    for (const auto& [name, loss] : gradient.losses)
        gradient.loss += loss;
    gradient.norm = m_replicas.lead().gradientNorm();
    return gradient;
}

void Learner::commit(const Gradient& gradient, double learningRate, std::int64_t updateNumber)
{
    RECORD_USER_SCOPE("update");
    if (m_clipNorm > 0 && gradient.norm > m_clipNorm)
        at::_foreach_mul_(m_replicas.lead().gradients(), m_clipNorm / gradient.norm);
    m_optimizer.step(learningRate, updateNumber);
    m_average.update(updateNumber);
}

void Learner::setOffload(Offload offload)
{
    m_average.setOffloaded(offload != Offload::Off);
    m_optimizer.setOffloaded(offload == Offload::All);
}

bool Learner::givesFiniteLoss()
{
    // Noise rather than a sample, so that this also works when the images have gone.
    const Batch batch = syntheticBatch({2 * inputAlignment, 2 * inputAlignment}, 1, 0);
    const MicroBatch noise = m_replicas.lead().load(batch, 0, 1);
    const torch::NoGradGuard noGrad;
    return std::ranges::all_of(
        model().losses(noise.images.to(model().place()), noise.targets, batch.census),
        [](const auto& term) { return std::isfinite(term.second.template item<double>()); });
}

} // namespace headroom

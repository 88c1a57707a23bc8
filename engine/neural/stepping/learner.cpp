#include "engine/neural/stepping/learner.h"

#include "engine/neural/layers/head_groups.h"
#include "engine/neural/stepping/muon.h"
#include "engine/neural/stepping/synthetic.h"

namespace headroom {
namespace {

std::vector<ParameterGroup> groupsOf(const Model& model, const Settings& settings,
                                     std::optional<std::string_view> pretrainedPrefix)
{
    const std::set<std::string> forMuon = settings.effectiveOptimizer() == "muon"
                                              ? kernelsForMuon(model.state())
                                              : std::set<std::string>();
    std::map<std::tuple<double, double, bool>, NamedTensors> alike;
    for (const auto& [name, parameter] : model.trainable()) {
        const bool pretrained = pretrainedPrefix && name.starts_with(*pretrainedPrefix);
        const double rateShare =
            pretrained ? settings.effectiveBackboneRate() : model.rateShareOf(parameter);
        const double weightDecay = parameter.dim() > 1 ? settings.effectiveWeightDecay() : 0;
        alike[{rateShare, weightDecay, forMuon.contains(name)}].emplace(name, parameter);
    }
    std::vector<ParameterGroup> groups;
    groups.reserve(alike.size());
    for (auto& [treatment, parameters] : alike) {
        const auto [rateShare, weightDecay, usesMuon] = treatment;
        groups.push_back({std::move(parameters), rateShare, weightDecay, usesMuon});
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

Gradient Learner::computeGradient(const Batch& batch, const Plan& plan, const Batch* next)
{
    if (plan.precision != Precision::Fp16)
        return m_replicas.backpropagate(batch, plan, 1, next);

    Gradient gradient = withLossScaleBackingOff(m_lossScale.value, [&](double scale) {
        return m_replicas.backpropagate(batch, plan, scale, next);
    });
    if (gradient.isFinite())
        return gradient;
    // Then fp16 cannot hold the activations themselves.
    Plan exact = plan;
    exact.precision = Precision::Fp32;
    return m_replicas.backpropagate(batch, exact, 1, next);
}

void Learner::commit(const Gradient& gradient, double learningRate, std::int64_t updateNumber)
{
    RECORD_USER_SCOPE("update");
    const OffloadBuffer staging = m_optimizer.isOffloaded() || m_average.isOffloaded()
                                      ? OffloadBuffer(m_replicas.lead().device().torchDevice())
                                      : OffloadBuffer();
    if (m_clipNorm > 0 && gradient.norm > m_clipNorm)
        at::_foreach_mul_(m_replicas.lead().gradients(), m_clipNorm / gradient.norm);
    m_optimizer.step(learningRate, updateNumber, staging);
    m_average.update(updateNumber, staging);
    if (gradient.lossScale)
        m_lossScale.advance(*gradient.lossScale);
}

void Learner::setOffload(Offload offload)
{
    m_replicas.dropWhatIsAhead();
    m_average.setOffloaded(offload != Offload::Off);
    m_optimizer.setOffloaded(offload == Offload::All);
}

bool Learner::givesFiniteLoss()
{
    // Noise rather than a sample, so that this also works when the images have gone.
    const Batch batch = syntheticBatch({64, 64}, 1, 0);
    const MicroBatch noise = m_replicas.lead().load(batch, 0, 1);
    const torch::NoGradGuard noGrad;
    return std::isfinite(
        totalOf(model().losses(noise.images, noise.targets, batch.stats)).item<double>());
}

} // namespace headroom

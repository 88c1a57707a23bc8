#include "engine/neural/training/learner.h"

#include "engine/neural/prediction.h"

namespace headroom {
namespace {

std::vector<ParameterGroup> groupsOf(const Model& model, const Settings& settings,
                                     std::optional<std::string_view> pretrainedPrefix)
{
    std::vector<ParameterGroup> groups;
    for (const bool pretrained : {false, true}) {
        for (const bool decays : {false, true}) {
            ParameterGroup group{model.trainable(), pretrained ? settings.backboneRate : 1,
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

BatchCensus censusOf(std::span<const Sample> batch)
{
    BatchCensus census{.images = std::ssize(batch)};
    for (const Sample& sample : batch) {
        census.objects += std::ssize(sample.target.objects);
        for (const LabelledBox& object : sample.target.objects)
            ++census.objectsByLabel[object.label];
    }
    return census;
}

Tensor totalOf(const NamedTensors& losses)
{
    Tensor total;
    for (const auto& [name, loss] : losses)
        total = total.defined() ? total + loss : loss;
    return total;
}

} // namespace

Learner::Learner(std::shared_ptr<Model> model, const Settings& settings,
                 std::optional<std::string_view> pretrainedPrefix)
    : m_model(std::move(model)),
      m_optimizer(settings.optimizer == "sgd" ? Optimizer::Kind::Sgd : Optimizer::Kind::AdamW,
                  groupsOf(*m_model, settings, pretrainedPrefix)),
      m_average(settings.average ? m_model->trainable() : NamedTensors()),
      m_clipNorm(settings.clipNorm)
{
    for (const auto& [name, parameter] : m_model->trainable())
        m_gradients.push_back(parameter.mutable_grad() = torch::zeros_like(parameter));
}

Gradient Learner::computeGradient(std::span<const Sample> batch, int microBatch)
{
    at::_foreach_zero_(m_gradients);
    const BatchCensus census = censusOf(batch);
    Gradient gradient;
    for (std::span<const Sample> left = batch; !left.empty();) {
        const std::size_t count = std::min(left.size(), static_cast<std::size_t>(microBatch));
        const NamedTensors losses = lossesOf(left.first(count), census);
        totalOf(losses).backward();
        for (const auto& [name, loss] : losses)
            gradient.losses[name] += loss.item<double>();
        left = left.subspan(count);
    }
    for (const auto& [name, loss] : gradient.losses)
        gradient.loss += loss;
    gradient.norm = torch::stack(at::_foreach_norm(m_gradients)).norm().item<double>();
    return gradient;
}

void Learner::commit(const Gradient& gradient, double learningRate, std::int64_t updateNumber)
{
    if (m_clipNorm > 0 && gradient.norm > m_clipNorm)
        at::_foreach_mul_(m_gradients, m_clipNorm / gradient.norm);
    m_optimizer.step(learningRate, updateNumber);
    m_average.update(updateNumber);
}

bool Learner::givesFiniteLoss(const Sample& sample)
{
    const torch::NoGradGuard noGrad;
    const std::span<const Sample> batch(&sample, 1);
    return totalOf(lossesOf(batch, censusOf(batch))).isfinite().item<bool>();
}

NamedTensors Learner::lossesOf(std::span<const Sample> samples, const BatchCensus& batch)
{
    std::vector<Tensor> images;
    std::vector<Target> targets;
    for (const Sample& sample : samples) {
        images.push_back(viewAsTensor(sample.rgb));
        targets.push_back(sample.target);
    }
    return m_model->losses(torch::stack(images), targets, batch);
}

} // namespace headroom

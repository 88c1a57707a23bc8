#include "engine/neural/stepping/replica.h"

#include "engine/neural/layers/image_by_image.h"

namespace headroom {

Replica::Replica(std::shared_ptr<Model> model, Device& device)
    : m_model(std::move(model)), m_device(device)
{
    m_model->to(device.place());
    for (const auto& [name, parameter] : m_model->trainable())
        m_gradients.push_back(parameter.mutable_grad() = torch::zeros_like(parameter));
}

double Replica::gradientNorm() const
{
    return torch::stack(at::_foreach_norm(m_gradients)).norm().item<double>();
}

MicroBatch Replica::load(const Batch& batch, std::int64_t first, std::int64_t count) const
{
    MicroBatch samples{m_device.uploadBuffer({count, batch.canvas.height, batch.canvas.width, 3})};
    for (std::int64_t index = 0; index < count; ++index)
        samples.targets.push_back(batch.load(first + index, samples.images[index]));
    return samples;
}

Losses Replica::pass(const MicroBatch& samples, const BatchCensus& census, const Plan& plan,
                     double lossScale)
{
    const NamedTensors terms = [&] {
        const PassScope scope(
            {m_device.place().type(), precisionNamed(plan.precision), plan.recompute, lossScale});
        return m_model->losses(samples.images.to(m_device.place(), /*non_blocking=*/true),
                               samples.targets, census);
    }();
    (totalOf(terms) * lossScale).backward();

    Losses losses;
    for (const auto& [name, term] : terms)
        losses[name] = term.item<double>();
    return losses;
}

double initialLossScale(const std::string& precision)
{
    return precision == "fp16" ? 1024 : 1;
}

} // namespace headroom

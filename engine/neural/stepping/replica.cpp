#include "engine/neural/stepping/replica.h"

#include "engine/neural/layers/head_groups.h"

namespace headroom {
namespace {

/// A card is asked for deterministic kernels, and LibTorch warns of each call that has none.
class WarningFilter : public c10::WarningHandler {
public:
    void process(const c10::Warning& warning) override
    {
        if (warning.msg().find("deterministic") == std::string::npos)
            c10::WarningHandler::process(warning);
    }
};

} // namespace

Replica::Replica(std::shared_ptr<Model> model, Device& device)
    : m_model(std::move(model)), m_device(device), m_uploads(device.torchDevice())
{
    m_model->to(device.torchDevice());
    for (const auto& [name, parameter] : m_model->trainable())
        m_gradients.push_back(parameter.mutable_grad() = torch::zeros_like(parameter));
}

MicroBatch Replica::load(const Batch& batch, std::int64_t first, std::int64_t count) const
{
    const Tensor pixels =
        m_uploads.buffer({count, batch.canvas.height, batch.canvas.width, 3}, torch::kByte);
    MicroBatch samples;
    for (std::int64_t index = 0; index < count; ++index)
        samples.targets.push_back(batch.load(first + index, pixels[index]));
    samples.images = m_uploads.upload(pixels);
    return samples;
}

NamedTensors Replica::pass(const MicroBatch& samples, const BatchStats& stats, const Plan& plan,
                           double lossScale)
{
    WarningFilter filter;
    const c10::WarningUtils::WarningHandlerGuard filtering(&filter);
    NamedTensors terms = [&] {
        const PassScope scope({m_device.torchDevice().type(), dtypeOf(plan.precision),
                               plan.recompute, lossScale, plan.headBatch});
        return m_model->losses(samples.images, samples.targets, stats);
    }();
    (totalOf(terms) * lossScale).backward();
    for (auto& [name, term] : terms)
        term = term.detach();
    return terms;
}

Gradient Replica::finish(const NamedTensors& losses, double lossScale)
{
    if (lossScale != 1)
        at::_foreach_div_(m_gradients, lossScale);
    std::vector<Tensor> figures{torch::stack(at::_foreach_norm(m_gradients)).norm()};
    for (const auto& [name, term] : losses)
        figures.push_back(term);
    const Tensor onHost = torch::stack(figures).cpu();

    Gradient gradient{.norm = onHost[0].item<double>()};
    for (std::int64_t index = 1; const auto& [name, term] : losses)
        gradient.loss += gradient.losses[name] = onHost[index++].item<double>();
    return gradient;
}

Gradient withLossScaleBackingOff(double first, const std::function<Gradient(double)>& gradientAt)
{
    double scale = first;
    Gradient gradient = gradientAt(scale);
    while (std::isfinite(gradient.loss) && !gradient.isFinite() && scale > 1)
        gradient = gradientAt(scale /= 2);
    gradient.lossScale = scale;
    return gradient;
}

} // namespace headroom

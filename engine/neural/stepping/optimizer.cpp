#include "engine/neural/stepping/optimizer.h"

namespace headroom {
namespace {

constexpr double momentumDecay = 0.9;
constexpr double varianceDecay = 0.999;
constexpr double epsilon = 1e-8;

/// A view of the elements as they lie in memory. Given a channels-last tensor itself, the CPU's
/// kernels would allocate a copy in the middle of an update.
Tensor flat(const Tensor& dense)
{
    return dense.detach().as_strided({dense.numel()}, {1});
}

} // namespace

Optimizer::Optimizer(Kind kind, std::vector<ParameterGroup> groups, const Device& device)
    : m_kind(kind),
      m_groups(std::move(groups)),
      m_device(device),
      m_state(slots(), device),
      m_parameterStaging(state(), device),
      m_gradientStaging(state(), device)
{
}

NamedTensors Optimizer::slots() const
{
    NamedTensors slots;
    for (const ParameterGroup& group : m_groups) {
        for (const auto& [name, parameter] : group.parameters) {
            slots["momentum." + name] = parameter;
            if (m_kind == Kind::AdamW)
                slots["variance." + name] = parameter;
        }
    }
    return slots;
}

void Optimizer::step(double learningRate, std::int64_t updateNumber)
{
    const torch::NoGradGuard noGrad;
    const Tensor count = torch::full({}, static_cast<double>(updateNumber),
                                     m_state.isOffloaded() ? torch::kCPU : m_device.place());
    for (const ParameterGroup& group : m_groups) {
        const double rate = learningRate * group.rateShare;
        Operands all;
        for (const auto& [name, parameter] : group.parameters) {
            if (!m_state.isOffloaded()) {
                add(all, name, parameter, parameter.grad());
                continue;
            }
            Operands one;
            add(one, name, m_parameterStaging.copyOf(parameter),
                m_gradientStaging.copyOf(parameter.grad()));
            update(one, rate, group.weightDecay, count);
            flat(parameter).copy_(one.parameters.front());
        }
        if (!all.parameters.empty())
            update(all, rate, group.weightDecay, count);
    }
}

void Optimizer::add(Operands& operands, const std::string& name, const Tensor& parameter,
                    const Tensor& gradient) const
{
    operands.parameters.push_back(flat(parameter));
    operands.gradients.push_back(flat(gradient));
    operands.momentum.push_back(flat(state().at("momentum." + name)));
    if (m_kind == Kind::AdamW)
        operands.variance.push_back(flat(state().at("variance." + name)));
}

void Optimizer::update(const Operands& operands, double rate, double weightDecay,
                       const Tensor& count) const
{
    const auto& [parameters, gradients, momentum, variance] = operands;
    if (m_kind == Kind::Sgd)
        at::_fused_sgd_(parameters, gradients, momentum, weightDecay, momentumDecay, rate,
                        /*dampening=*/0, /*nesterov=*/true,
                        /*maximize=*/false, /*is_first_step=*/false);
    else
        at::_fused_adamw_(parameters, gradients, momentum, variance, {},
                          std::vector(gradients.size(), count), rate, momentumDecay, varianceDecay,
                          weightDecay, epsilon, /*amsgrad=*/false, /*maximize=*/false);
}

} // namespace headroom

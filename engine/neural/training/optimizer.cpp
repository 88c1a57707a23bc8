#include "engine/neural/training/optimizer.h"

namespace headroom {
namespace {

constexpr double momentumDecay = 0.9;
constexpr double varianceDecay = 0.999;
constexpr double epsilon = 1e-8;

} // namespace

Optimizer::Optimizer(Kind kind, const std::vector<ParameterGroup>& groups) : m_kind(kind)
{
    for (const ParameterGroup& given : groups) {
        if (given.parameters.empty())
            continue;
        Group& group = m_groups.emplace_back(Group{given.rateShare, given.weightDecay});
        for (const auto& [name, parameter] : given.parameters) {
            group.parameters.push_back(parameter);
            group.momentum.push_back(m_state["momentum." + name] = torch::zeros_like(parameter));
            if (kind == Kind::AdamW)
                group.variance.push_back(m_state["variance." + name] =
                                             torch::zeros_like(parameter));
        }
    }
}

void Optimizer::step(double learningRate, std::int64_t updateNumber)
{
    const torch::NoGradGuard noGrad;
    for (const Group& group : m_groups) {
        std::vector<Tensor> gradients;
        gradients.reserve(group.parameters.size());
        for (const Tensor& parameter : group.parameters)
            gradients.push_back(parameter.grad());
        const double rate = learningRate * group.rateShare;

        if (m_kind == Kind::Sgd) {
            at::_fused_sgd_(group.parameters, gradients, group.momentum, group.weightDecay,
                            momentumDecay, rate, /*dampening=*/0, /*nesterov=*/true,
                            /*maximize=*/false, /*is_first_step=*/false);
        } else {
            const std::vector<Tensor> counts(gradients.size(),
                                             gradients.front().new_full({}, updateNumber));
            at::_fused_adamw_(group.parameters, gradients, group.momentum, group.variance, {},
                              counts, rate, momentumDecay, varianceDecay, group.weightDecay,
                              epsilon,
                              /*amsgrad=*/false, /*maximize=*/false);
        }
    }
}

} // namespace headroom

#include "engine/neural/stepping/optimizer.h"

namespace headroom {
namespace {

constexpr double momentumDecay = 0.9;
constexpr double varianceDecay = 0.999;
constexpr double epsilon = 1e-8;

} // namespace

Optimizer::Optimizer(Kind kind, std::vector<ParameterGroup> groups, const Device& device)
    : m_kind(kind), m_groups(std::move(groups)), m_device(device), m_state(slots(), device)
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

void Optimizer::step(double learningRate, std::int64_t updateNumber, const OffloadBuffer& staging)
{
    const Tensor count = torch::full({}, static_cast<double>(updateNumber),
                                     isOffloaded() ? torch::kCPU : m_device.torchDevice());
    for (const ParameterGroup& group : m_groups) {
        OffloadBuffer::Columns own(2);
        OffloadBuffer::Columns moments(2);
        for (const auto& [name, parameter] : group.parameters) {
            own[0].push_back(parameter);
            own[1].push_back(parameter.grad());
            moments[0].push_back(state().at("momentum." + name));
            if (m_kind == Kind::AdamW)
                moments[1].push_back(state().at("variance." + name));
        }
        moments.resize(m_kind == Kind::AdamW ? 2 : 1);
        staging.apply(own, moments, OffloadBuffer::Access::WriteFirst,
                      [&](const OffloadBuffer::Columns& ownPieces,
                          const OffloadBuffer::Columns& statePieces) {
                          update(ownPieces, statePieces, learningRate * group.rateShare,
                                 group.weightDecay, count);
                      });
    }
}

void Optimizer::update(const OffloadBuffer::Columns& own, const OffloadBuffer::Columns& state,
                       double rate, double weightDecay, const Tensor& count) const
{
    if (m_kind == Kind::Sgd)
        at::_fused_sgd_(own[0], own[1], state[0], weightDecay, momentumDecay, rate,
                        /*dampening=*/0, /*nesterov=*/true,
                        /*maximize=*/false, /*is_first_step=*/false);
    else
        at::_fused_adamw_(own[0], own[1], state[0], state[1], {}, std::vector(own[0].size(), count),
                          rate, momentumDecay, varianceDecay, weightDecay, epsilon,
                          /*amsgrad=*/false, /*maximize=*/false);
}

} // namespace headroom

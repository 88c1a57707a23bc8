#include "engine/neural/stepping/optimizer.h"

#include "engine/neural/stepping/muon.h"

#include <cmath>

namespace headroom {
namespace {

constexpr double momentumDecay = 0.9;
constexpr double varianceDecay = 0.999;
constexpr double epsilon = 1e-8;
/// That of AdamW's steps, in learning rates. Muon's get it too, so that one rate suits both.
constexpr double stepRootMeanSquare = 0.2;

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
            if (m_kind == Kind::AdamW && !group.usesMuon)
                slots["variance." + name] = parameter;
        }
    }
    return slots;
}

void Optimizer::step(double learningRate, std::int64_t updateNumber, const OffloadBuffer& staging)
{
    const Tensor count = torch::full({}, static_cast<double>(updateNumber),
                                     isOffloaded() ? torch::kCPU : m_device.torchDevice());
    applyMuon(prepareMuon(staging), learningRate, staging);
    for (const ParameterGroup& group : m_groups) {
        if (group.usesMuon)
            continue;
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

void Optimizer::withMomentum(const ParameterGroup& group, const OffloadBuffer& staging,
                             OffloadBuffer::Access access, const OffloadBuffer::Work& work) const
{
    OffloadBuffer::Columns gradients(1);
    OffloadBuffer::Columns momentum(1);
    for (const auto& [name, parameter] : group.parameters) {
        gradients[0].push_back(parameter.grad());
        momentum[0].push_back(state().at("momentum." + name));
    }
    staging.apply(gradients, momentum, access, work);
}

std::vector<Tensor> Optimizer::prepareMuon(const OffloadBuffer& staging) const
{
    std::vector<Tensor> lookAheads;
    for (const ParameterGroup& group : m_groups) {
        if (!group.usesMuon)
            continue;
        withMomentum(group, staging, OffloadBuffer::Access::WriteFirst,
                     [](const auto& own, const auto& momentum) {
                         at::_foreach_lerp_(own[0], momentum[0], momentumDecay * momentumDecay);
                     });
        for (const auto& [name, parameter] : group.parameters)
            lookAheads.push_back(asWideMatrix(parameter.grad()));
    }
    return orthogonalisersOf(lookAheads);
}

void Optimizer::applyMuon(const std::vector<Tensor>& orthogonalisers, double learningRate,
                          const OffloadBuffer& staging) const
{
    auto orthogonaliser = orthogonalisers.begin();
    for (const ParameterGroup& group : m_groups) {
        if (!group.usesMuon)
            continue;
        // This share of the way to the look-ahead is the usual one of the way to the gradient.
        withMomentum(group, staging, OffloadBuffer::Access::Read,
                     [](const auto& own, const auto& momentum) {
                         at::_foreach_lerp_(momentum[0], own[0], 1 / (1 + momentumDecay));
                     });
        const double rate = learningRate * group.rateShare;
        for (const auto& [name, parameter] : group.parameters) {
            const Tensor matrix = asWideMatrix(parameter);
            matrix.addmm_(*orthogonaliser++, asWideMatrix(parameter.grad()),
                          1 - rate * group.weightDecay,
                          -rate * stepRootMeanSquare * std::sqrt(matrix.size(1)));
        }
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

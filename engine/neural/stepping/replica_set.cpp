#include "engine/neural/stepping/replica_set.h"

#include "engine/neural/device/fault.h"
#include "engine/neural/layers/head_groups.h"

#include <ATen/Parallel.h>

namespace headroom {

ReplicaSet::ReplicaSet(const ModelMaker& makeModel, const Hardware& hardware)
    : m_threads(hardware.devices.size() - 1)
{
    for (const auto& device : hardware.devices)
        m_replicas.emplace_back(makeModel(), *device);
}

Gradient ReplicaSet::backpropagate(const Batch& batch, const Plan& plan, double lossScale,
                                   const Batch* next)
{
    std::optional<Ahead> ahead = std::exchange(m_ahead, {});
    if (ahead && ahead->position != batch.position)
        ahead.reset();
    followLead();
    for (Replica& replica : m_replicas)
        replica.clearGradients();

    // Summed where they arise, since a copy between cards would make each wait for the other.
    std::vector<NamedTensors> losses(m_replicas.size());
    for (std::int64_t first = 0; first < batch.stats.images;) {
        const Round round = ahead ? std::exchange(ahead, {})->round : loadRound(batch, plan, first);
        const std::vector<NamedTensors> shares = passAtOnce(round, batch.stats, plan, lossScale);
        for (std::size_t index = 0; index < round.size(); ++index) {
            accumulate(losses[index], shares[index]);
            first += std::ssize(round[index].targets);
        }
    }
    if (next && lead().device().isCard())
        loadAhead(*next, plan);

    gatherGradients();
    for (const NamedTensors& other : std::span(losses).subspan(1)) {
        for (const auto& [name, term] : other)
            accumulate(losses.front(), {{name, term.to(lead().device().torchDevice())}});
    }
    return lead().finish(losses.front(), lossScale);
}

ReplicaSet::Round ReplicaSet::loadRound(const Batch& batch, const Plan& plan,
                                        std::int64_t first) const
{
    Round round;
    for (; round.size() < m_replicas.size() && first < batch.stats.images; first += plan.microBatch)
        round.push_back(m_replicas[round.size()].load(
            batch, first, std::min<std::int64_t>(plan.microBatch, batch.stats.images - first)));
    return round;
}

void ReplicaSet::loadAhead(const Batch& next, const Plan& plan)
try {
    m_ahead = {next.position, loadRound(next, plan, 0)};
} catch (const std::exception& exception) {
    // Anything else, such as a missing image, is for the next step to meet and report.
    if (faultOf(exception) == Fault::DeviceLost)
        throw;
}

void ReplicaSet::followLead()
{
    for (const Replica& replica : std::span(m_replicas).subspan(1)) {
        const NamedTensors weights = lead().model().state();
        for (const auto& [name, tensor] : replica.model().state())
            tensor.detach().copy_(weights.at(name).detach());
    }
}

std::vector<NamedTensors> ReplicaSet::passAtOnce(const Round& round, const BatchStats& stats,
                                                 const Plan& plan, double lossScale)
{
    std::vector<NamedTensors> shares(round.size());
    const auto passOf = [&](std::size_t index) {
        return std::packaged_task<void()>([&, index] {
            at::internal::lazy_init_num_threads();
            shares[index] = m_replicas[index].pass(round[index], stats, plan, lossScale);
        });
    };
    std::vector<std::future<void>> passes;
    for (std::size_t index = 1; index < round.size(); ++index)
        passes.push_back(m_threads[index - 1].submit(passOf(index)));
    std::packaged_task<void()> own = passOf(0);
    passes.push_back(own.get_future());
    own();

    // All must have ended before the failure of one unwinds what they share.
    for (const std::future<void>& pass : passes)
        pass.wait();
    for (std::future<void>& pass : passes)
        pass.get();
    return shares;
}

void ReplicaSet::gatherGradients()
{
    for (const Replica& replica : std::span(m_replicas).subspan(1)) {
        for (std::size_t index = 0; const Tensor& sum : lead().gradients())
            sum.add_(replica.gradients()[index++].to(sum.device()));
    }
}

} // namespace headroom

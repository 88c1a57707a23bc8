#include "engine/neural/stepping/replica_set.h"

#include <ATen/Parallel.h>

namespace headroom {

ReplicaSet::ReplicaSet(const ModelMaker& makeModel, const Hardware& hardware)
    : m_threads(hardware.devices.size() - 1)
{
    for (const auto& device : hardware.devices)
        m_replicas.emplace_back(makeModel(), *device);
}

Losses ReplicaSet::backpropagate(const Batch& batch, const Plan& plan, double lossScale)
{
    followLead();
    for (Replica& replica : m_replicas)
        replica.clearGradients();

    Losses losses;
    for (std::int64_t next = 0; next < batch.census.images;) {
        std::vector<MicroBatch> round;
        while (round.size() < m_replicas.size() && next < batch.census.images) {
            const std::int64_t count =
                std::min<std::int64_t>(plan.microBatch, batch.census.images - next);
            round.push_back(m_replicas[round.size()].load(batch, next, count));
            next += count;
        }
        for (const Losses& share : passAtOnce(round, batch.census, plan, lossScale)) {
            for (const auto& [name, loss] : share)
                losses[name] += loss;
        }
    }
    gatherGradients();
    return losses;
}

void ReplicaSet::followLead()
{
    for (const Replica& replica : std::span(m_replicas).subspan(1)) {
        const NamedTensors weights = lead().model().state();
        for (const auto& [name, tensor] : replica.model().state())
            tensor.detach().copy_(weights.at(name).detach());
    }
}

std::vector<Losses> ReplicaSet::passAtOnce(const std::vector<MicroBatch>& round,
                                           const BatchCensus& census, const Plan& plan,
                                           double lossScale)
{
    std::vector<Losses> shares(round.size());
    const auto passOf = [&](std::size_t index) {
        return std::packaged_task<void()>([&, index] {
            at::internal::lazy_init_num_threads();
            shares[index] = m_replicas[index].pass(round[index], census, plan, lossScale);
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

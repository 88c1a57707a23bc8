#pragma once

#include "engine/core/task_thread.h"
#include "engine/neural/device/hardware.h"
#include "engine/neural/stepping/replica.h"

namespace headroom {

/// Makes the same network each time. Only the first one's weights matter.
using ModelMaker = std::function<std::shared_ptr<Model>()>;

/// One lasting replica of a model per device. The first, the lead, holds the weights that count.
class ReplicaSet {
public:
    ReplicaSet(const ModelMaker& makeModel, const Hardware& hardware);

    Replica& lead() { return m_replicas.front(); }

    /// Deals the batch's micro-batches out in turn, and leaves the sum of their gradients, times
    /// `lossScale`, in the lead. The same plan always adds them in the same order.
    Losses backpropagate(const Batch& batch, const Plan& plan, double lossScale);

private:
    void followLead();
    std::vector<Losses> passAtOnce(const std::vector<MicroBatch>& round, const BatchCensus& census,
                                   const Plan& plan, double lossScale);
    void gatherGradients();

    std::vector<Replica> m_replicas;
    std::vector<TaskThread> m_threads; ///< For all but the lead, which uses its caller's.
};

} // namespace headroom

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

    /// Deals the batch's micro-batches out in turn, and leaves the sum of their gradients in the
    /// lead. The same plan always adds them in the same order.
    ///
    /// While cards work on the last of them, the first ones of `next`, if given, are uploaded.
    Gradient backpropagate(const Batch& batch, const Plan& plan, double lossScale,
                           const Batch* next = nullptr);
    /// Forgets those, when the plan or the samples change.
    void dropWhatIsAhead() { m_ahead.reset(); }

private:
    /// A micro-batch per replica, as far as the batch reaches.
    using Round = std::vector<MicroBatch>;

    struct Ahead {
        std::int64_t position = 0;
        Round round;
    };

    Round loadRound(const Batch& batch, const Plan& plan, std::int64_t first) const;
    void loadAhead(const Batch& next, const Plan& plan);
    void followLead();
    std::vector<NamedTensors> passAtOnce(const Round& round, const BatchStats& stats,
                                         const Plan& plan, double lossScale);
    void gatherGradients();

    std::vector<Replica> m_replicas;
    std::vector<TaskThread> m_threads; ///< For all but the lead, which uses its caller's.
    std::optional<Ahead> m_ahead;
};

} // namespace headroom

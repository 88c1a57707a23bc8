#pragma once

#include "engine/neural/stepping/loss_scale.h"
#include "engine/neural/stepping/model_ema.h"
#include "engine/neural/stepping/optimizer.h"
#include "engine/neural/stepping/replica_set.h"
#include "engine/options/settings.h"

namespace headroom {

/// A model with its optimiser and weight average.
///
/// A step is a transaction in two parts. `computeGradient` changes nothing that lasts, so it may
/// fail, be thrown away or be repeated. Only `commit` moves the weights, and if memory runs out
/// there, it does so before any has moved.
class Learner {
public:
    /// Parameters whose names start with `pretrainedPrefix`, if given, learn at the backbone rate.
    /// `hardware` must outlive the learner.
    Learner(const ModelMaker& makeModel, const Hardware& hardware, const Settings& settings,
            std::optional<std::string_view> pretrainedPrefix = {});

    /// Leaves the whole batch's gradient in the parameters, whatever the plan is. `next`, if given,
    /// is the batch that will follow under the same plan, whose upload can then begin.
    Gradient computeGradient(const Batch& batch, const Plan& plan, const Batch* next = nullptr);
    void commit(const Gradient& gradient, double learningRate, std::int64_t updateNumber);
    /// Before any work under a new plan, or on other samples than were announced.
    void setOffload(Offload offload);

    /// Weights can all be finite and still be large enough to overflow the network.
    bool givesFiniteLoss();

    Model& model() { return m_replicas.lead().model(); }
    ModelEma& average() { return m_average; }
    const Optimizer& optimizer() const { return m_optimizer; }
    LossScale& lossScale() { return m_lossScale; }

private:
    ReplicaSet m_replicas;
    Optimizer m_optimizer;
    ModelEma m_average;
    double m_clipNorm;
    LossScale m_lossScale;
};

} // namespace headroom

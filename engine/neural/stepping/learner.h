#pragma once

#include "engine/neural/stepping/optimizer.h"
#include "engine/neural/stepping/replica_set.h"
#include "engine/neural/stepping/weight_average.h"
#include "engine/options/settings.h"

namespace headroom {

/// What one batch's forward and backward passes came to.
struct Gradient {
    Losses losses;
    double loss = 0;
    double norm = 0;

    bool isFinite() const { return std::isfinite(loss) && std::isfinite(norm); }
};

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

    /// Leaves the whole batch's gradient in the parameters, whatever the plan is.
    Gradient computeGradient(const Batch& batch, const Plan& plan);
    void commit(const Gradient& gradient, double learningRate, std::int64_t updateNumber);
    void setOffload(Offload offload);

    /// Weights can all be finite and still be large enough to overflow the network.
    bool givesFiniteLoss();

    Model& model() { return m_replicas.lead().model(); }
    WeightAverage& average() { return m_average; }
    const Optimizer& optimizer() const { return m_optimizer; }

private:
    Gradient gradientAt(double lossScale, const Batch& batch, const Plan& plan);

    ReplicaSet m_replicas;
    Optimizer m_optimizer;
    WeightAverage m_average;
    double m_clipNorm;
    double m_lossScale = initialLossScale("fp16");
    int m_stepsAtThisScale = 0;
};

} // namespace headroom

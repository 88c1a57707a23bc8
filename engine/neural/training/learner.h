#pragma once

#include "engine/neural/models/model.h"
#include "engine/neural/training/optimizer.h"
#include "engine/neural/training/weight_average.h"
#include "engine/options/settings.h"

namespace headroom {

/// What one batch's forward and backward passes came to.
struct Gradient {
    std::map<std::string, double> losses;
    double loss = 0;
    double norm = 0;

    bool isFinite() const { return std::isfinite(loss) && std::isfinite(norm); }
};

/// A model with its optimiser and weight average.
///
/// A step is a transaction in two parts. `computeGradient` changes nothing that lasts, so it may
/// fail, be thrown away or be repeated; only `commit` moves the weights.
class Learner {
public:
    /// Parameters whose names start with `pretrainedPrefix`, if given, learn at the backbone rate.
    Learner(std::shared_ptr<Model> model, const Settings& settings,
            std::optional<std::string_view> pretrainedPrefix = {});

    /// Leaves the whole batch's gradient in the parameters, whatever `microBatch` is.
    Gradient computeGradient(std::span<const Sample> batch, int microBatch);
    void commit(const Gradient& gradient, double learningRate, std::int64_t updateNumber);

    /// Weights can all be finite and still be large enough to overflow the network.
    bool givesFiniteLoss(const Sample& sample);

    Model& model() { return *m_model; }
    WeightAverage& average() { return m_average; }
    const Optimizer& optimizer() const { return m_optimizer; }

private:
    NamedTensors lossesOf(std::span<const Sample> samples, const BatchCensus& batch);

    std::shared_ptr<Model> m_model;
    std::vector<Tensor> m_gradients;
    Optimizer m_optimizer;
    WeightAverage m_average;
    double m_clipNorm;
};

} // namespace headroom

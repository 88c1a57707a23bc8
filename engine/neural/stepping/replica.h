#pragma once

#include "engine/neural/device/device.h"
#include "engine/neural/layers/pass_mode.h"
#include "engine/neural/models/model.h"
#include "engine/planning/plan.h"

namespace headroom {

/// The samples of one step. They are fetched as they are needed, so a large batch takes no memory.
struct Batch {
    Size canvas;
    BatchCensus census;
    /// Writes the pixels of the sample at `index` into `image`, [H, W, 3], and returns its labels.
    /// It is called in order, and from 0 again when a step is repeated.
    std::function<Target(std::int64_t index, const Tensor& image)> load;
};

struct MicroBatch {
    Tensor images; ///< [N, H, W, 3], on the host.
    std::vector<Target> targets;
};

using Losses = std::map<std::string, double>;

/// A model on one device, with the gradients that its passes add up.
class Replica {
public:
    /// Moves `model` to the device.
    Replica(std::shared_ptr<Model> model, Device& device);

    Model& model() const { return *m_model; }
    Device& device() const { return m_device; }
    /// Of the trainable parameters, in the order of their names.
    const std::vector<Tensor>& gradients() const { return m_gradients; }
    double gradientNorm() const;
    void clearGradients() { at::_foreach_zero_(m_gradients); }

    MicroBatch load(const Batch& batch, std::int64_t first, std::int64_t count) const;
    /// Adds the gradient of `lossScale` times these samples' share of the loss, and returns that
    /// share, unscaled.
    Losses pass(const MicroBatch& samples, const BatchCensus& census, const Plan& plan,
                double lossScale = 1);

private:
    std::shared_ptr<Model> m_model;
    Device& m_device;
    std::vector<Tensor> m_gradients;
};

/// What a loss is multiplied by at first, so that small gradients do not vanish in that precision.
double initialLossScale(const std::string& precision);

} // namespace headroom

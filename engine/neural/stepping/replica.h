#pragma once

#include "engine/neural/device/device.h"
#include "engine/neural/layers/pass_mode.h"
#include "engine/neural/layers/transfer.h"
#include "engine/neural/models/model.h"
#include "engine/planning/plan.h"

namespace headroom {

/// The samples of one step. They are fetched as they are needed, so a large batch takes no memory.
struct Batch {
    Size canvas;
    BatchStats stats;
    /// Writes the pixels of the sample at `index` into `image`, [H, W, 3], and returns its labels.
    /// It is called in order, and from 0 again when a step is repeated.
    std::function<Target(std::int64_t index, const Tensor& image)> load;
    /// Of its first sample in a run's stream, by which a batch that was loaded ahead is known.
    std::int64_t position = 0;
};

struct MicroBatch {
    Tensor images; ///< [N, H, W, 3], on the device or on their way there.
    std::vector<Target> targets;
};

/// What one batch's forward and backward passes came to.
struct Gradient {
    std::map<std::string, double> losses;
    double loss = 0;
    double norm = 0;
    std::optional<double> lossScale; ///< At which it was computed, if that was in fp16.

    bool isFinite() const { return std::isfinite(loss) && std::isfinite(norm); }
};

/// A model on one device, with the gradients that its passes add up.
class Replica {
public:
    /// Moves `model` to the device.
    Replica(std::shared_ptr<Model> model, Device& device);

    Model& model() const { return *m_model; }
    Device& device() const { return m_device; }
    /// Of the trainable parameters, in the order of their names.
    const std::vector<Tensor>& gradients() const { return m_gradients; }
    void clearGradients() { at::_foreach_zero_(m_gradients); }

    /// Starts the upload, which runs beside the passes that are queued.
    MicroBatch load(const Batch& batch, std::int64_t first, std::int64_t count) const;
    /// Adds the gradient of `lossScale` times these samples' share of the loss, and returns that
    /// share, unscaled and on the device.
    NamedTensors pass(const MicroBatch& samples, const BatchStats& stats, const Plan& plan,
                      double lossScale = 1);
    /// Divides the gradients by `lossScale`, and fetches their norm and the passes' summed `losses`
    /// in one copy.
    Gradient finish(const NamedTensors& losses, double lossScale = 1);

private:
    std::shared_ptr<Model> m_model;
    Device& m_device;
    UploadStream m_uploads;
    std::vector<Tensor> m_gradients;
};

/// `gradientAt(scale)`, with the scale halved from `first` on for as long as that can mend an
/// overflow. The usual scaler skips such a step; repeating it keeps the run's result.
Gradient withLossScaleBackingOff(double first, const std::function<Gradient(double)>& gradientAt);

} // namespace headroom

#pragma once

#include "engine/catalogue/model_variant.h"
#include "engine/core/units.h"
#include "engine/options/device_id.h"
#include "engine/options/precision.h"
#include "engine/tasks/task_kind.h"

#include <cstdint>
#include <string>
#include <vector>

namespace headroom {

/// A quantity that grows in step with the pixels of a pass.
struct LinearCost {
    double fixed = 0;
    double perPixel = 0;

    static LinearCost through(double pixelsA, double valueA, double pixelsB, double valueB);
    double at(std::int64_t pixels) const { return fixed + perPixel * static_cast<double>(pixels); }
};

/// One kind of pass through a network. Bytes are those of its own tensors, without the weights'.
struct PassProfile {
    /// What is in use at each moment that can be the peak. Which one is depends on the input: a
    /// weight's gradient for a small one, the first layers' activations for a large one.
    std::vector<LinearCost> moments;
    LinearCost activations; ///< Held when the loss begins.
    LinearCost seconds;

    Bytes peakAt(std::int64_t pixels) const;
};

/// What a head's loss adds to the activations at most. The lines are over one image's pixels.
struct LossProfile {
    LinearCost ofOneImage;
    LinearCost perFurtherImage; ///< That waits its turn, and only has room kept for its gradient.
    LinearCost perImageInGroup; ///< For each further one that is taken at the same time.

    Bytes at(std::int64_t pixels, int microBatch, int headBatch) const;
};

struct ComputeMode {
    Precision precision = Precision::Fp32;
    bool channelsLast = true;

    bool operator==(const ComputeMode&) const = default;
};

/// The lines that are the highest of `lines` for some number of pixels.
std::vector<LinearCost> upperEnvelope(std::vector<LinearCost> lines);

/// All that a profile depends on. Batch, image size, dataset and budget are not among it.
struct ProbeConfig {
    std::string model;
    bool pretrainedBackbone = false;
    int freeze = 0;
    int classes = 1;
    DeviceList devices{DeviceId::cpu()};
    std::optional<Precision> precision; ///< Empty for the best that works there.
    int threads = 1;
    ModelVariant variant;
    TaskKind task = TaskKind::Boxes;
    int keypointChannels = 0;

    /// Replicas share the threads.
    int threadsPerReplica() const;
};

/// What changes if the optimiser is Muon.
struct MuonProfile {
    Bytes kernels = 0; ///< Of the trainable weights. These have a momentum but no variance.
    Bytes workspace = 0;
    double seconds = 0; ///< That it adds to an update.
};

/// What a model was measured to cost on a device. Every forecast is arithmetic on this.
struct Profile {
    ProbeConfig config;
    /// Those that work there, the fastest first. All else is measured in that one.
    std::vector<ComputeMode> modes{ComputeMode()};
    bool onCard = false; ///< The device has memory of its own.

    std::string remark; ///< A sentence, if the device is not the one that was asked for.

    Bytes context = 0; ///< What the driver takes on a card.
    /// The process without its tensors and images, after one shape of training and of prediction.
    Bytes program = 0;
    /// Kernels are compiled, and kept, for each further shape of input.
    Bytes perTrainingShape = 0;
    Bytes perPredictionShape = 0;

    Bytes weights = 0;
    Bytes trainable = 0;
    Bytes largestTensor = 0;

    PassProfile plain;
    PassProfile recomputing;
    PassProfile prediction;
    LossProfile loss;
    MuonProfile muon;
    /// The passes are measured with this many objects per image, and more add `perObject` each.
    static constexpr std::int64_t objects = 1500;
    Bytes perObject = 0;

    double secondsPerImage = 0;      ///< Whatever its size, beside those of its pass.
    double secondsPerGroup = 0;      ///< Of images that the head takes together: its launches.
    double secondsPerWeightByte = 0; ///< Of an update.
    double secondsPerDecodedPixel = 0;
    double secondsPerPlacedPixel = 0;

    const ComputeMode& mode() const { return modes.front(); }
};

inline constexpr Bytes typicalContext = 500 * mebibyte;

/// Takes a CPU's tensors to be those of a card that is not there, in fp32 and with a typical
/// context.
Profile estimatedForCard(Profile cpu);

} // namespace headroom

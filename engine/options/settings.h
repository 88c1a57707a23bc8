#pragma once

#include "engine/catalogue/catalogue.h"
#include "engine/catalogue/input_view.h"
#include "engine/core/units.h"
#include "engine/options/device_id.h"
#include "engine/options/precision.h"
#include "engine/tasks/task_names.h"

#include <optional>
#include <string>

namespace headroom {

/// What the user asks of a run, with the defaults. An empty optional is `auto`.
/// The keys, ranges and help texts are in option_table.cpp.
struct Settings {
    static constexpr int usualEpochs = 50;

    std::string model = catalogue().front().name;
    std::string task = defaultTaskName; ///< It is no option while there is only one.
    std::string weights = "auto";
    int size = 640;
    int tile = 0;

    std::optional<int> epochs;
    std::optional<int> steps;
    int batch = 8;
    int seed = 0;
    std::optional<int> patience;
    std::optional<int> validateEvery;
    int checkpointSeconds = 90;

    std::string optimizer = "adamw";
    std::optional<double> learningRate;
    std::optional<double> backboneRate;
    std::optional<double> weightDecay;
    double warmup = 0.08;
    double clipNorm = 5;
    bool average = true;
    int freeze = 1;

    std::optional<double> flip;
    double scale = 0.4;
    bool crop = true;
    double colour = 0.3;
    double mosaic = 0.5;
    std::string multiScale = "auto";

    std::optional<Bytes> memory;
    std::optional<DeviceList> device;
    std::optional<Precision> precision;
    std::optional<int> microBatch;
    std::string recompute = "auto";
    std::string offload = "auto";
    std::optional<int> threads;
    std::optional<int> loaderThreads;
    std::optional<int> hangSeconds;

    InputView view() const;

    /// What `auto` comes to.
    double peakLearningRate() const;
    double effectiveBackboneRate() const;
    double effectiveWeightDecay() const;
    bool isMultiScale() const;
    int effectivePatience() const;
    int effectiveEpochs(std::int64_t epochSamples) const;
    int effectiveValidateEvery(std::int64_t epochSamples) const;
    /// Before the labelled pixels have been looked at.
    double effectiveFlip() const { return flip.value_or(0.5); }

    /// What the learning rate is multiplied by for a batch other than the default.
    double batchRateFactor() const;

    bool operator==(const Settings&) const = default;
};

} // namespace headroom

#pragma once

#include "engine/catalogue/catalogue.h"
#include "engine/catalogue/view.h"
#include "engine/core/units.h"

#include <optional>
#include <string>

namespace headroom {

/// What the user asks of a run, with the defaults. An empty optional is `auto`.
/// The keys, ranges and help texts are in option_table.cpp.
struct Settings {
    std::string model = catalogue().front().name;
    std::string weights = "auto";
    int size = 640;
    int tile = 0;

    int epochs = 50;
    std::optional<int> steps;
    int batch = 8;
    int seed = 0;
    std::optional<int> patience;
    int validateEvery = 1;
    int checkpointSeconds = 90;

    std::string optimizer = "adamw";
    std::optional<double> learningRate;
    std::optional<double> backboneRate;
    std::optional<double> weightDecay;
    double warmup = 0.08;
    double clipNorm = 5;
    bool average = true;
    int freeze = 1;

    double flip = 0.5;
    double scale = 0.4;
    bool crop = true;
    double colour = 0.3;
    double mosaic = 0.5;
    std::string multiScale = "auto";

    std::optional<Bytes> memory;
    std::string device = "auto";
    std::string precision = "auto";
    std::optional<int> microBatch;
    std::string recompute = "auto";
    std::string offload = "auto";
    std::optional<int> threads;
    std::optional<int> loaderThreads;
    std::optional<int> hangSeconds;

    View view() const { return {size, tile}; }

    /// What `auto` comes to.
    double peakLearningRate() const;
    double effectiveBackboneRate() const;
    double effectiveWeightDecay() const;
    bool isMultiScale() const;
    int effectivePatience() const;

    /// What the learning rate is multiplied by for a batch other than the default.
    double batchRateFactor() const;

    bool operator==(const Settings&) const = default;
};

} // namespace headroom

#pragma once

#include "engine/catalogue/catalogue.h"
#include "engine/catalogue/input_view.h"
#include "engine/core/units.h"
#include "engine/options/device_id.h"
#include "engine/options/precision.h"
#include "engine/tasks/task_kind.h"

#include <optional>
#include <string>

namespace headroom {

/// The settings of the same names, with those that are `auto` taken from the preset.
struct Augmentation {
    double flip = 0;
    double flipVertical = 0;
    double quarterTurn = 0;
    double hue = 0;
    double blur = 0;
    double noise = 0;
};

/// What the user asks of a run, with the defaults. An empty optional is `auto`.
/// The keys, ranges and help texts are in option_table.cpp.
struct Settings {
    static constexpr int usualEpochs = 50;

    std::string model = "auto";
    TaskKind task = TaskKind::Boxes;
    std::string weights = "auto";
    int size = 640;
    int tile = 0;
    std::string fineLevel = "auto";
    bool shapeStream = true;

    std::optional<int> epochs;
    std::optional<int> steps;
    int batch = 8;
    int seed = 0;
    std::optional<int> patience;
    std::optional<int> validateEvery;
    int checkpointSeconds = 90;

    std::string optimizer = "auto";
    std::optional<double> learningRate;
    std::optional<double> backboneRate;
    std::optional<double> weightDecay;
    double warmup = 0.08;
    double clipNorm = 5;
    bool average = true;
    std::optional<int> freeze;

    std::string augment = "photo";
    std::optional<double> flip;
    std::optional<double> flipVertical;
    std::optional<double> quarterTurn;
    double rotate = 0;
    double scale = 0.4;
    bool crop = true;
    double colour = 0.3;
    std::optional<double> hue;
    std::optional<double> blur;
    std::optional<double> noise;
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

    /// Until `chooseModel` has replaced `auto`, the usual model for the task stands in.
    const CatalogueEntry& entry() const;
    InputView view() const;

    /// An alias, or a model that finds no boxes, brings its task along. Throws if the model cannot
    /// learn the task.
    TaskKind effectiveTask() const;

    /// What `auto` comes to.
    const std::string& effectiveOptimizer() const
    {
        return optimizer == "auto" ? entry().recipe.optimizer : optimizer;
    }
    double peakLearningRate() const;
    /// For a backbone whose kernels are of that size.
    double effectiveBackboneRate(std::optional<double> kernelScale = {}) const;
    int effectiveFreeze() const { return freeze.value_or(entry().recipe.freeze); }
    double effectiveWeightDecay() const;
    bool isMultiScale() const;
    int effectivePatience() const;
    int effectiveEpochs(std::int64_t epochSamples) const;
    int effectiveValidateEvery(std::int64_t epochSamples) const;
    /// Before the labelled pixels have been looked at.
    Augmentation augmentation() const;

    /// What the learning rate is multiplied by for a batch other than the default.
    double batchRateFactor() const;

    bool operator==(const Settings&) const = default;
};

} // namespace headroom

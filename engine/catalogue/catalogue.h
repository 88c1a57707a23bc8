#pragma once

#include "engine/tasks/task_kind.h"
#include "engine/weights/hub.h"

#include <optional>
#include <string>
#include <vector>

namespace headroom {

struct PublishedWeights {
    HubFile file;
    std::string data; ///< What they were trained on.
    std::string licence;
};

/// What the settings that are `auto` come to for a model.
struct Recipe {
    double learningRate = 0.001; ///< For AdamW at the default batch.
    double backboneRate = 1;
    bool multiScale = false;
    /// The size of the kernels that `backboneRate` suits, if that is known. Adam's steps do not
    /// grow with the weights, so the rate is scaled for other ones.
    std::optional<double> kernelScale;
    int freeze = 1;
    std::string optimizer = "adamw";
    /// A batch below the default lowers the learning rate, unless that is a cautious one already.
    bool slowsForSmallBatches = true;
};

/// For comparing models before any is probed: with one class, at 640 px, on the CPU. docs/models.md
/// has the method, and the conformance tests hold the real networks to the first two.
struct Footprint {
    std::int64_t parameters = 0;
    Bytes leastMemory = 0;
    double speed = 0; ///< Of training, as a multiple of the first model's.
};

/// What is known about a model without LibTorch. Its family's folder in `neural/models` builds it.
struct CatalogueEntry {
    std::string name;
    std::string summary;
    std::optional<PublishedWeights> pretrained;
    std::string lighter; ///< The model to suggest when this one does not fit, if any.
    Recipe recipe;
    Footprint footprint;
    /// That it can find in one input, if it has only so many queries or proposals.
    std::optional<std::int64_t> maxObjects;
    /// Inputs are padded to a multiple of this, which divides 64 and which the backbone must
    /// accept.
    int sizeMultiple = 32;
    bool offersFineLevel = false; ///< See `ModelVariant`.
    std::vector<TaskKind> tasks{TaskKind::Boxes};

    bool offers(TaskKind task) const { return std::ranges::count(tasks, task) > 0; }
};

/// A name under which one task of a model was published.
struct ModelAlias {
    std::string name;
    std::string model;
    TaskKind task = TaskKind::Boxes;
    std::string summary;
    Footprint footprint;
};

/// The models that can be trained. The first is the yardstick for the others' speed, and what
/// `auto` takes if it knows of nothing better.
const std::vector<CatalogueEntry>& catalogue();
/// For a program that links a model of its own. Call it before the settings are first used.
void addToCatalogue(CatalogueEntry entry);
std::vector<std::string> modelNames();
/// For an alias, that of its model.
const CatalogueEntry& catalogueEntry(std::string_view name);
/// The first that can learn the task.
const CatalogueEntry& usualModelFor(TaskKind task);

/// Null if `name` is none.
const ModelAlias* findAlias(std::string_view name);
/// The catalogue as users see it, followed by a row for each alias.
std::vector<CatalogueEntry> listedModels();

/// Its AP on BCCD, as docs/models.md reports it. Empty if that has not been measured.
std::string measuredAccuracyOf(const std::string& model);

/// Finds COCO's classes as it was published, for suggestions before any training.
const CatalogueEntry& readyMadeModel();

/// SAM 2.1 tiny, which outlines what is clicked on. It is never trained.
const PublishedWeights& promptableWeights();

inline constexpr std::int64_t detrQueries = 100;
inline constexpr std::int64_t dfineQueries = 300;

} // namespace headroom

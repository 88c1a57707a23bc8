#pragma once

#include "engine/commands/training/planning.h"
#include "engine/loader/sample.h"
#include "engine/options/option.h"

// What a window shows beside the settings, before and during a run.
namespace headroom {

/// A change of settings on offer. With no change, `cost` says why there is none.
struct MemoryOffer {
    Overrides change;
    Bytes saving = 0; ///< Negative if it takes more.
    std::string cost;
};

struct PlanPreview {
    Settings settings;
    FitAssessment assessment;
    MemoryOffer batch;      ///< Half the micro-batch or, at 1, recomputation.
    MemoryOffer resolution; ///< A fifth less.
    MemoryOffer
        fit; ///< The fastest way within what is free, or the first suggestion that fits there.
    MemoryOffer view; ///< A size or tiles that suit the objects better and fit. `cost` says why.
};

PlanPreview previewNewRun(const Path& project, const Settings& settings, const Monitor& monitor);
/// Offers only what `adjustRun` takes. `held` is what the run uses now.
PlanPreview previewLiveRun(const Path& run, Bytes held, const Monitor& monitor);

/// Training samples as the network gets them, from `first` on.
std::vector<Sample> previewSamples(const Path& project, const Settings& settings,
                                   std::int64_t first, int count);

} // namespace headroom

#pragma once

#include "engine/catalogue/catalogue.h"
#include "engine/commands/runs/lineage.h"
#include "engine/core/monitor.h"
#include "engine/imaging/fingerprinting.h"
#include "engine/jobs/model_source.h"

namespace headroom {

/// Turns what a user names into a model: a run's folder, which stands for its best checkpoint, a
/// checkpoint, or the name of `readyMadeModel()`, which is downloaded if need be.
///
/// Checking a file reads all of it, so the latest answer is kept for as long as its files are
/// unchanged.
class ModelLookup {
public:
    /// `mapping` is for the ready-made model, which has none of its own.
    ModelSource find(const Path& run, const Monitor& monitor, const PixelMapping& mapping = {},
                     MergedClassNaming naming = MergedClassNaming::KeepsItsName);
    /// Downloads them if need be. `otherwise` ends the advice for a user who is offline.
    Path findPublished(const PublishedWeights& weights, const Monitor& monitor,
                       std::string_view otherwise);

private:
    using Stamps = std::vector<std::pair<Path, FileStamp>>;

    Stamps m_stamps;
    Path m_file;
    std::map<Path, FileStamp> m_published;
};

} // namespace headroom

#pragma once

#include "engine/commands/export/export_model.h"
#include "engine/jobs/job.h"
#include "engine/project/run_folder.h"

namespace headroom {

/// The images that an export is verified on: 500 at most, spread evenly.
struct VerificationSet {
    std::vector<Path> files;
    std::vector<Size> sizes;
    std::vector<std::vector<GroundTruth>> truths;

    /// Its validation images, without the few that are lost. Throws if there is no run.
    static VerificationSet of(const std::optional<RunFolder>& run, TaskKind task,
                              const Monitor& monitor);
    /// An image or a folder of them, with no labels.
    static VerificationSet of(const Path& images, const ModelDescription& model);

    bool hasObjects() const;
};

/// Predicts with the job's source and with its file, and throws unless they agree.
Verification verify(const ExportJob& job, const VerificationSet& samples,
                    const PredictionResources& resources, const Monitor& monitor);

} // namespace headroom

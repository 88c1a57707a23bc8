#pragma once

#include "engine/catalogue/model_description.h"
#include "engine/neural/stepping/learner.h"
#include "engine/neural/weights/tensor_file.h"

namespace headroom {

/// Where a run stands. With the learner's tensors, this decides all of the run's future.
struct TrainingState {
    std::int64_t step = 0;
    std::int64_t samples = 0; ///< Taken from the stream; it also places the schedule.
    std::int64_t updates = 0; ///< Steps that were not skipped.
    int skipsInARow = 0;
    bool validationDue = false;
    double bestScore = -1;
    int validationsSinceBest = 0;
    int bestSize = 0; ///< The image size that `bestScore` was measured at.

    bool operator==(const TrainingState&) const = default;
};

void writeCheckpoint(const Path& file, const ModelDescription& description, Learner& learner,
                     const TrainingState& position);

/// A checkpoint in the host's memory, which any thread may write while the learner goes on.
class CheckpointSnapshot {
public:
    CheckpointSnapshot(const ModelDescription& description, Learner& learner,
                       const TrainingState& position);

    /// The same file as `writeCheckpoint` gives.
    void write(const Path& file) const { m_tensors.write(file, m_metadata); }

private:
    TensorSnapshot m_tensors;
    Metadata m_metadata;
};

/// The size of its checkpoint, without the header.
Bytes checkpointBytes(Learner& learner);

/// Restores the learner, matching every tensor by name and shape.
TrainingState readCheckpoint(SafetensorsReader& file, Learner& learner);

} // namespace headroom

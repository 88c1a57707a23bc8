#pragma once

#include "engine/neural/stepping/replica_set.h"
#include "engine/planning/profile.h"

// Which precision and memory layout a device trains in.
namespace headroom {

/// `model`, laid out for `mode`.
std::shared_ptr<Model> withMemoryFormat(std::shared_ptr<Model> model, const ComputeMode& mode);

struct TimedMode {
    ComputeMode mode;
    double seconds = 0; ///< Of the same pass for all.
};

/// Times a pass in each layout and each of `precisions`, in that order. A mode that the device
/// cannot compute in, or only to NaN as some cards do in fp16, is left out.
std::vector<TimedMode> timeModes(const std::vector<Precision>& precisions,
                                 const ModelMaker& makeModel, Device& device);

/// The modes that all devices can train in, best first, with one layout per precision. Without
/// `wanted`, any precision will do. Throws bad input if there is none.
std::vector<ComputeMode> rankModes(std::optional<Precision> wanted, const ModelMaker& makeModel,
                                   const Hardware& hardware);

/// Whether a pass in that precision comes close to one in fp32. It means something only for the
/// weights that a run starts from: random ones under frozen norms are far from any real network's.
bool passesSelfCheck(Replica& replica, Precision precision);

} // namespace headroom

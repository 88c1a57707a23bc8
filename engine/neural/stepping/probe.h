#pragma once

#include "engine/neural/stepping/replica_set.h"
#include "engine/planning/profile.h"

namespace headroom {

/// The network that `config` describes, with random weights.
std::shared_ptr<Model> buildProbeModel(const ProbeConfig& config);

/// Measures a model with a few passes over small synthetic inputs, which is all that planning
/// knows of it. Leaves the loader's figures at zero.
///
/// Settles the precision and layout first, and throws if a precision that `config` insists on
/// does not work.
Profile probe(const ProbeConfig& config, const ModelMaker& makeModel, const Hardware& hardware);

} // namespace headroom

#pragma once

#include "engine/neural/stepping/replica_set.h"
#include "engine/planning/profile.h"

namespace headroom {

/// The subject's network, with random weights.
std::shared_ptr<Model> buildSubject(const Subject& subject);

/// Measures a model with a few passes over small synthetic inputs, which is all that planning
/// knows of it. Leaves the loader's figures at zero.
///
/// Settles the precision first, and throws if one that the subject insists on fails its self-check.
Profile probe(const Subject& subject, const ModelMaker& makeModel, const Hardware& hardware);

/// Whether a pass in that precision comes close to one in fp32. Some cards give NaN in fp16.
bool passesSelfCheck(Replica& replica, const std::string& precision);

} // namespace headroom

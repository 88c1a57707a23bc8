#pragma once

#include "engine/neural/stepping/replica_set.h"
#include "engine/planning/profile.h"

namespace headroom {

/// The subject's network, with random weights.
std::shared_ptr<Model> buildSubject(const Subject& subject);

/// Measures a model with a few passes over small synthetic inputs, which is all that planning
/// knows of it. Leaves the loader's figures at zero.
///
/// Settles the precision and layout first, and throws if a precision that the subject insists on
/// does not work.
Profile probe(const Subject& subject, const ModelMaker& makeModel, const Hardware& hardware);

} // namespace headroom

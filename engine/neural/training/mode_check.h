#pragma once

#include "engine/jobs/events.h"
#include "engine/neural/device/hardware.h"
#include "engine/neural/models/model.h"

namespace headroom {

/// The profile for a run that starts from the weights of `model`. That is `profile`, unless its
/// precision fails the self-check on them. Then the next best mode that passes is measured, and a
/// notice says so; if the user has insisted on the precision, it throws bad input instead.
Profile verifyPrecisionOnWeights(const Profile& profile, const Model& model,
                                 const Hardware& hardware, const EventSink& emit);

} // namespace headroom

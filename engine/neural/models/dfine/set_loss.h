#pragma once

#include "engine/neural/boxes/truth.h"
#include "engine/neural/models/dfine/decoder.h"

namespace headroom {

/// Which query answers for which object. Both are [K].
struct Pairing {
    Tensor queries;
    Tensor objects;
};

/// D-FINE's losses for one image, with their published weights.
struct SetLoss {
    GroundTruth truth; ///< Its boxes are corners, as shares of the input.
    double perObject = 1;
    double perImage = 1;

    /// The one-to-one pairing with the least cost in class, distance and overlap.
    Pairing match(const QueryPrediction& prediction) const;

    /// "class" (varifocal), "box" (L1) and "overlap" (generalised IoU).
    NamedTensors ofBoxes(const QueryPrediction& prediction, const Pairing& pairing) const;
    /// "refinement" pulls the edge distributions to the truth, and "distillation" to the teacher's.
    NamedTensors ofEdges(const QueryPrediction& prediction, const Pairing& pairing,
                         const QueryPrediction& teacher) const;
};

} // namespace headroom

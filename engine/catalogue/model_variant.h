#pragma once

namespace headroom {

/// What decides a network's layers, besides its model and its classes.
struct ModelVariant {
    /// Goes up when a released model changes its layers, so that its checkpoints still open.
    static constexpr int latestRevision = 2;

    int revision = latestRevision;
    /// Predicts at stride 4 too, for tiny objects, if its model offers that.
    bool fineLevel = false;
    /// Gated-SCNN's. Other models have none in any case.
    bool shapeStream = true;

    bool operator==(const ModelVariant&) const = default;
};

} // namespace headroom

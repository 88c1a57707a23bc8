#pragma once

#include "engine/loader/target.h"
#include "engine/neural/torch.h"

namespace headroom::gated_scnn {

/// The paper's losses for some images, for use within `sumOverGroups`: "pixel", and with boundaries
/// also "boundary" and the regulariser "dual_task". All are taken at the input's resolution, over
/// the labelled pixels of the whole batch.
///
/// Logits are enlarged a band of rows at a time, with more bands for more classes, and each band's
/// backward pass is made at once.
///
/// `logits` is [N, H / 4, W / 4, labels]. `boundaryLogits` is [N, 1, H / 2, W / 2] or undefined.
NamedTensors jointLoss(const Tensor& logits, const Tensor& boundaryLogits,
                       std::span<const Target> targets, const BatchStats& batch);

} // namespace headroom::gated_scnn

#pragma once

#include "engine/loader/target.h"
#include "engine/neural/torch.h"

#include <functional>

namespace headroom {

/// The losses of some images, from their part of each input and their labels.
using GroupLosses =
    std::function<NamedTensors(const std::vector<Tensor>& parts, std::span<const Target> targets)>;

/// Sums `losses` over the images of `inputs`, which are each [N, ...], in groups of the pass's
/// `headBatch`. It is all one "loss" scope.
///
/// In a training pass, each group's backward pass is made at once and leaves only its gradient for
/// `inputs`, so that a head takes the memory of one group whatever the micro-batch is. The sums
/// must then join the pass's loss as they are, with no further weights.
NamedTensors sumOverGroups(const std::vector<Tensor>& inputs, std::span<const Target> targets,
                           const GroupLosses& losses);

/// Within a group, sums the losses of `count` parts, each of which sees all of `input`. In a
/// training pass, each part's backward pass is made at once, so they take the memory of one.
NamedTensors
sumOverParts(const Tensor& input, std::int64_t count,
             const std::function<NamedTensors(const Tensor& input, std::int64_t part)>& losses);

/// For some of a group's losses: makes their backward pass at once, which frees what they hold.
/// Outside a training pass it changes nothing.
NamedTensors differentiated(NamedTensors terms);

/// Adds `terms` to those of the same names in `sums`.
void accumulate(NamedTensors& sums, const NamedTensors& terms);

Tensor totalOf(const NamedTensors& terms);

} // namespace headroom

#pragma once

#include "engine/neural/torch.h"

#include <functional>

namespace headroom {

/// The losses of the image at `index`, from its part of each input, without the first dimension.
using ImageLosses = std::function<NamedTensors(const std::vector<Tensor>&, std::size_t index)>;

/// Sums `losses` over the images of `inputs`, which are each [N, ...]. It is all one "loss" scope.
///
/// In a training pass, each image's backward pass is made at once and leaves only its gradient for
/// `inputs`, so that a head takes the memory of one image whatever the micro-batch is. The sums
/// must then join the pass's loss as they are, with no further weights.
NamedTensors sumOverImages(const std::vector<Tensor>& inputs, const ImageLosses& losses);

/// Adds `terms` to those of the same names in `sums`.
void accumulate(NamedTensors& sums, const NamedTensors& terms);

Tensor totalOf(const NamedTensors& terms);

} // namespace headroom

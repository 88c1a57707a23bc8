#pragma once

#include "engine/neural/torch.h"

namespace headroom {

/// Whether a kernel is 3 by 3, and has channels enough to gain but not so many as to cost memory.
bool suitsWinograd(const Tensor& weight);

/// A padded fp32 convolution on the CPU, with a stride of 1. Its backward pass takes a quarter of
/// the multiplications, by F(4x4, 3x3) of Lavin and Gray, "Fast Algorithms for Convolutional Neural
/// Networks". The forward pass stays oneDNN's, whose bits do not depend on the batch.
/// `bias` may be undefined.
Tensor convolutionWithWinogradGradients(const Tensor& input, const Tensor& weight,
                                        const Tensor& bias);

} // namespace headroom

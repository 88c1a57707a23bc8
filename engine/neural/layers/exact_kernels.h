#pragma once

#include "engine/neural/layers/layer.h"

// In an fp32 training pass on the CPU, these give an image the very same bits whichever images and
// threads share the pass. Elsewhere they are LibTorch's own.
//
// Agreement to rounding would not do. A ReLU whose input is near zero turns a difference of 1e-7 in
// the forward pass into one of 1e-4 in the gradient.
namespace headroom {

/// Whether this thread is in such a pass.
bool isExactPass();

enum class Padding {
    Same,  ///< An odd kernel keeps the size, up to the stride.
    Valid, ///< None.
};

/// The shape of `weight` gives the groups. `bias` may be undefined.
Tensor convolution(const Tensor& input, const Tensor& weight, const Tensor& bias,
                   std::int64_t stride, std::int64_t dilation = 1, Padding padding = Padding::Same);

Tensor groupNorm(const Tensor& input, std::int64_t groups, const Tensor& weight, const Tensor& bias,
                 double epsilon, Activation activation = Activation::None);

} // namespace headroom

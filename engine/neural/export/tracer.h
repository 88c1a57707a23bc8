#pragma once

#include "engine/neural/torch.h"
#include "engine/onnx/trace.h"

#include <functional>

namespace headroom {

using TensorFunction = std::function<NamedTensors(const Tensor&)>;

/// Runs `function` on random pixels of each shape, and notes the operators that it calls on the
/// way from those to its results. What they call in turn is left out, as is all inside
/// `asOneOperator`.
///
/// A change in place is seen through that tensor only, and not through other views of its data.
std::vector<onnx::Trace> traceCalls(
    const TensorFunction& function, const std::vector<onnx::Ints>& shapes,
    const std::function<void()>& beforePass = [] {});

/// The same for one call of a function of several tensors, whose sizes must not matter to it.
onnx::Trace traceCall(const std::function<NamedTensors()>& function,
                      const std::vector<Tensor>& inputs);

} // namespace headroom

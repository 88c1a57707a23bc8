#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

namespace headroom::test {

/// Any operator of the simulated card. It refuses tensors from the host where CUDA does, computes
/// on the CPU, books the results in the card's memory, and counts.
void runOnHost(const c10::OperatorHandle& handle, torch::jit::Stack* stack);

} // namespace headroom::test

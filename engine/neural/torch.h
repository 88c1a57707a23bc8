#ifndef HEADROOM_ENGINE_NEURAL_TORCH_H
#define HEADROOM_ENGINE_NEURAL_TORCH_H

// The part of LibTorch that Headroom uses, and the precompiled header. It has a guard because
// GCC loses track of `#pragma once` when a cached precompiled header serves another checkout.

#include <ATen/record_function.h>
#include <torch/nn/init.h>
#include <torch/nn/module.h>
#include <torch/types.h>
#include <torch/utils.h>

#include <format>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace headroom {

using torch::Tensor;

/// Handles, so writing to one of these tensors changes its owner.
using NamedTensors = std::map<std::string, Tensor>;

} // namespace headroom

#endif

#pragma once

#include "engine/neural/torch.h"

#include <set>

// Muon (Jordan et al., 2024) moves a kernel by its momentum with all singular values made alike.
// New layers then learn their weak directions as fast as their strong ones.
namespace headroom {

/// Those of a model's tensors that Muon takes: the trainable kernels that a norm follows, except
/// for the ones that are too thin to gain or so wide that it would be slow.
std::set<std::string> kernelsForMuon(const NamedTensors& state);

/// A view of a kernel of either memory format, with no more rows than columns.
Tensor asWideMatrix(const Tensor& kernel);

/// For each wide matrix X, the square P for which the singular values of P X are near 1.
///
/// This is Muon's Newton-Schulz iteration, carried out on X Xᵀ. Those are small, and many have one
/// size, so it takes a third of the arithmetic and few launches.
std::vector<Tensor> orthogonalisersOf(const std::vector<Tensor>& matrices);

} // namespace headroom

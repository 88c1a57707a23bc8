#pragma once

#include "engine/onnx/graph.h"

#include <optional>
#include <span>

namespace headroom::onnx {

/// What one number was in each of several traces.
using Series = Ints;

bool isSteady(const Series& series);

/// How a number follows from a tensor's dimension: min(cap, factor * dimension + offset).
struct SizeRule {
    std::size_t dimension = 0; ///< Its position among the candidates.
    std::int64_t factor = 1;
    std::int64_t offset = 0;
    std::optional<std::int64_t> cap;

    bool operator==(const SizeRule&) const = default;
};

/// The plainest rule that gives `wanted` in every trace, from the first candidate that has one.
/// The first `ownCount` are the dimensions of the operator's own inputs, and are believed sooner.
std::optional<SizeRule> ruleFor(const Series& wanted, std::span<const Series> candidates,
                                std::size_t ownCount);

} // namespace headroom::onnx

#pragma once

#include "engine/geometry/box.h"

#include <optional>

namespace headroom {

/// What points out one object to a promptable segmenter.
struct Prompt {
    std::optional<Box> box;
    std::vector<Point> inside;
    std::vector<Point> outside;

    bool empty() const { return !box && inside.empty() && outside.empty(); }
    bool operator==(const Prompt&) const = default;
};

} // namespace headroom

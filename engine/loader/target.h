#pragma once

#include "engine/geometry/label_map.h"
#include "engine/geometry/shape.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

namespace headroom {

struct TargetObject {
    Shape shape;
    int label = 0;

    bool operator==(const TargetObject&) const = default;
};

/// What the network should find in one input, in that input's pixels.
struct Target {
    std::vector<TargetObject> objects;
    /// Crowds and slivers of cut-off objects: neither objects nor background.
    std::vector<Box> ignored;
    /// Keys whatever a loss draws at random for this input.
    std::int64_t noiseKey = 0;
    /// For the semantic task, in place of the objects. It covers the whole input.
    LabelMap labelMap;

    bool operator==(const Target&) const = default;
};

/// All that a loss may know about the whole batch. It comes from the labels alone, so it is the
/// same for every way of cutting the batch into micro-batches.
struct BatchStats {
    std::int64_t images = 0;
    std::int64_t objects = 0;
    std::map<int, std::int64_t> objectsByLabel;
    /// What each label covers of the label maps, in whole inputs, so it holds at any resolution.
    std::map<int, double> areaByLabel;

    /// Counting at least one object per image keeps a batch of backgrounds from being magnified.
    double weightPerObject() const { return 1 / static_cast<double>(std::max(objects, images)); }

    void add(const Target& target)
    {
        ++images;
        objects += std::ssize(target.objects);
        for (const TargetObject& object : target.objects)
            ++objectsByLabel[object.label];
        for (const auto& [label, pixels] : target.labelMap.areas())
            areaByLabel[label] +=
                static_cast<double>(pixels) / static_cast<double>(target.labelMap.size().pixels());
    }
};

} // namespace headroom

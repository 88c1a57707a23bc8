#include "engine/neural/boxes/truth.h"

#include "engine/neural/boxes/overlap.h"

namespace headroom {

GroundTruth GroundTruth::of(const Target& target, torch::Device device)
{
    std::vector<Box> boxes;
    std::vector<std::int64_t> labels;
    for (const LabelledBox& object : target.objects) {
        boxes.push_back(object.box);
        labels.push_back(object.label);
    }
    return {toCorners(boxes).to(device), torch::tensor(labels, torch::kLong).to(device),
            toCorners(target.ignored).to(device)};
}

} // namespace headroom

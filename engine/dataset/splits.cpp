#include "engine/dataset/splits.h"

#include "engine/core/random.h"

#include <algorithm>
#include <cmath>

namespace headroom {

std::size_t completeSplits(std::span<Image> added, bool projectHasVal)
{
    constexpr double valShare = 0.15;
    const bool hasVal = projectHasVal || std::ranges::any_of(added, [](const Image& image) {
                            return image.labelled && image.split == Split::Val;
                        });

    std::vector<Image*> candidates;
    for (Image& image : added) {
        const bool undecided = image.split == Split::None;
        if (image.labelled && (undecided || (!hasVal && image.split == Split::Train))) {
            image.split = Split::Train;
            candidates.push_back(&image);
        }
    }

    auto count =
        static_cast<std::size_t>(std::llround(valShare * static_cast<double>(candidates.size())));
    if (!hasVal && candidates.size() > 1)
        count = std::max<std::size_t>(count, 1);
    const std::vector<std::size_t> order = Random{0}.permutation(candidates.size());
    for (const std::size_t index : std::span(order).first(count))
        candidates[index]->split = Split::Val;
    return count;
}

} // namespace headroom

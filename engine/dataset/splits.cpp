#include "engine/dataset/splits.h"

#include "engine/core/random.h"

#include <algorithm>
#include <cmath>

namespace headroom {

namespace {

constexpr double valShare = 0.15;

} // namespace

SplitChooser::SplitChooser(const Dataset& dataset)
    : m_train(dataset.labelledImages(Split::Train).size()),
      m_val(dataset.labelledImages(Split::Val).size())
{
}

Split SplitChooser::next()
{
    const bool valIsShort =
        static_cast<double>(m_val) + 0.5 <= valShare * static_cast<double>(m_train + m_val + 1);
    ++(valIsShort ? m_val : m_train);
    return valIsShort ? Split::Val : Split::Train;
}

std::size_t completeSplits(std::span<Image> added, bool projectHasVal)
{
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

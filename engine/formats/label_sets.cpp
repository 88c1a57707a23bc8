#include "engine/formats/label_sets.h"

#include "engine/text/phrases.h"

namespace headroom {

namespace {

/// A table often holds another file's boxes in whole pixels.
bool agree(const PlacedImage& a, const PlacedImage& b)
{
    return sameObjects(a.image.annotations, b.image.annotations, 1.01);
}

bool areInOtherSplits(const PlacedImage& a, const PlacedImage& b)
{
    return a.image.split != b.image.split && a.image.split != Split::None &&
           b.image.split != Split::None;
}

/// One that names its image exactly beats one that found it by a guess, and one with a split beats
/// one without.
std::pair<bool, bool> strengthOf(const PlacedImage& placed)
{
    return {placed.namesItExactly, placed.image.split != Split::None};
}

std::ptrdiff_t nearness(const Path& a, const Path& b)
{
    return std::ranges::mismatch(a.native(), b.native()).in1 - a.native().begin();
}

} // namespace

std::vector<LabelSet> LabelSet::groupBatches(std::deque<LabelBatch>& batches)
{
    std::vector<LabelSet> sets;
    for (LabelBatch& batch : batches) {
        if (batch.placedImages.empty())
            continue;
        const auto claim = [&batch](const LabelSet& set) {
            return set.accepts(batch) ? nearness(set.m_batches.back()->place, batch.place) : -1;
        };
        const auto best = std::ranges::max_element(sets, {}, claim);
        (best == sets.end() || claim(*best) < 0 ? sets.emplace_back() : *best).add(batch);
    }
    return sets;
}

bool LabelSet::accepts(const LabelBatch& batch) const
{
    const bool isOwnFormat = batch.format == &format();
    std::size_t shared = 0;
    std::size_t differing = 0;
    for (const PlacedImage& placed : batch.placedImages) {
        const auto held = m_best.find(placed.image.file);
        if (held == m_best.end())
            continue;
        const bool isStray =
            !placed.namesItExactly && held->second->namesItExactly && !agree(placed, *held->second);
        if (isOwnFormat && (isStray || areInOtherSplits(placed, *held->second)))
            continue;
        ++shared;
        differing += agree(placed, *held->second) ? 0 : 1;
    }
    if (2 * shared < std::min(batch.placedImages.size(), m_best.size()))
        return isOwnFormat;
    return 10 * differing <= shared;
}

void LabelSet::add(LabelBatch& batch)
{
    m_batches.push_back(&batch);
    for (PlacedImage& placed : batch.placedImages) {
        PlacedImage*& held = m_best.emplace(placed.image.file, &placed).first->second;
        if (batch.format == &format() && strengthOf(placed) > strengthOf(*held))
            held = &placed;
    }
}

std::string LabelSet::describe(const Path& root) const
{
    constexpr std::size_t mostNamed = 3;
    std::vector<std::string> places;
    for (const LabelBatch* batch : m_batches) {
        if (places.size() < mostNamed)
            places.push_back(batch->place == root ? "this folder"
                                                  : toUtf8(batch->place.lexically_relative(root)));
    }
    std::size_t boxes = 0;
    for (const auto& [file, placed] : m_best)
        boxes += placed->image.annotations.size();
    return std::format("{} in {}{}: {}, {}", format().title, join(places, ", "),
                       m_batches.size() > mostNamed ? " and more" : "",
                       counted(m_best.size(), "image"), counted(boxes, "box", "boxes"));
}

std::vector<PlacedImage*> LabelSet::resolveConflicts(std::vector<Problem>& problems) const
{
    // A lone "test.csv" that repeats every box does not make test images of them all.
    const bool namesTrain = std::ranges::any_of(m_batches, [](const LabelBatch* batch) {
        return std::ranges::any_of(batch->placedImages, [](const PlacedImage& placed) {
            return placed.image.split == Split::Train;
        });
    });
    std::vector<PlacedImage*> winners;
    for (LabelBatch* batch : m_batches) {
        for (PlacedImage& placed : batch->placedImages) {
            PlacedImage& winner = *m_best.at(placed.image.file);
            if (&winner == &placed) {
                winners.push_back(&winner);
                std::ranges::copy(winner.problems, std::back_inserter(problems));
            } else if (!agree(placed, winner) ||
                       (batch->format == &format() && areInOtherSplits(placed, winner))) {
                problems.push_back({Problem::Kind::ConflictingLabels, placed.labelFile,
                                    std::format("left out the labels for '{}', as {}",
                                                toUtf8(placed.image.file.filename()),
                                                placed.labelFile == winner.labelFile
                                                    ? "this file has another entry for that image"
                                                    : "that image already has labels in " +
                                                          toUtf8(winner.labelFile)),
                                    placed.image.file});
            } else if (winner.image.split == Split::None && namesTrain) {
                winner.image.split = placed.image.split;
            }
        }
    }
    return winners;
}

} // namespace headroom

#pragma once

#include "engine/planning/cards.h"
#include "engine/system/file_lock.h"

#include <set>

namespace headroom {

/// While one of these lives, all of this user's Headroom programs can see what some cards are used
/// for. It ends with its process, however that ends.
class CardClaim {
public:
    enum class Use { Training, Prediction, IdleWorker, Reservation };

    /// Claims nothing if the user's cache cannot be written to. A training that has its plan adds a
    /// `Reservation` of the `bytes` that it needs on each card.
    CardClaim(Use use, const std::vector<Card>& cards, Bytes bytes = 0);

    /// Stands for the computer's own memory, which every job uses.
    static Card host() { return {.uuid = "host"}; }
    /// A name for each claim that is held now. No later claim has one of these.
    static std::set<Path> holders(Use use, const Card& card);
    static bool exists(Use use, const Card& card) { return !holders(use, card).empty(); }

private:
    std::vector<FileLock> m_locks;
};

/// What is free on a card even if its trainings have yet to take all that they reserved. Nothing,
/// while one of them has no plan.
Bytes roomBesideTrainings(const Card& card);

/// The index of the card with the most free memory, among those that no training has claimed and on
/// which a prediction could start within `memory`.
std::optional<std::size_t> cardForPrediction(const std::vector<Card>& cards,
                                             std::optional<Bytes> memory);

} // namespace headroom

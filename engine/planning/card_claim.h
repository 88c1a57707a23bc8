#pragma once

#include "engine/planning/cards.h"
#include "engine/system/file_lock.h"

namespace headroom {

/// While one of these lives, all of this user's Headroom programs can see what some cards are used
/// for. It ends with its process, however that ends.
class CardClaim {
public:
    enum class Use { Training, Prediction };

    /// Claims nothing if the user's cache cannot be written to.
    CardClaim(Use use, const std::vector<Card>& cards);

    static bool exists(Use use, const Card& card);

private:
    std::vector<FileLock> m_locks;
};

/// The index of the card with the most free memory, among those that no training has claimed and on
/// which a prediction could start within `memory`.
std::optional<std::size_t> cardForPrediction(const std::vector<Card>& cards,
                                             std::optional<Bytes> memory);

} // namespace headroom

#include "engine/planning/card_claim.h"

#include "engine/core/error.h"
#include "engine/planning/profile.h"
#include "engine/system/files.h"
#include "engine/system/process.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <format>

namespace headroom {
namespace {

using namespace std::chrono_literals;

constexpr Bytes leastForPrediction = typicalContext + 128 * mebibyte;

/// It has a locked file for each claim, since several programs may use one card.
Path folderOf(CardClaim::Use use, const Card& card)
{
    constexpr std::array names{"training", "prediction", "idle", "reserved"};
    return cacheFolder() / "cards" / pathFromUtf8(card.uuid) /
           names.at(static_cast<std::size_t>(use));
}

} // namespace

CardClaim::CardClaim(Use use, const std::vector<Card>& cards, Bytes bytes)
{
    static std::atomic<int> claims = 0;
    const std::string name = std::format("{}-{}-{}.lock", bytes, processId(), ++claims);
    try {
        for (const Card& card : cards) {
            createFolder(folderOf(use, card));
            // The wait covers an `exists` that holds the new file for a moment.
            if (std::optional<FileLock> lock = FileLock::acquire(folderOf(use, card) / name, 500ms))
                m_locks.push_back(std::move(*lock));
        }
    } catch (const Error&) {
        m_locks.clear(); // Each job still keeps to the memory that the others leave.
    }
}

std::set<Path> CardClaim::holders(Use use, const Card& card)
try {
    std::error_code missing;
    std::set<Path> files(fs::directory_iterator(folderOf(use, card), missing), {});
    // Taking a lock also removes the file that a dead program has left.
    std::erase_if(files, [](const Path& file) { return FileLock::acquire(file).has_value(); });
    return files;
} catch (const Error&) {
    return {};
}

Bytes roomBesideTrainings(const Card& card)
{
    const std::set<Path> reservations = CardClaim::holders(CardClaim::Use::Reservation, card);
    if (reservations.size() < CardClaim::holders(CardClaim::Use::Training, card).size())
        return 0;
    // Windows does not say how much a process holds already.
    Bytes room = card.free;
    for (const Path& file : reservations)
        room -= std::stoll(toUtf8(file.filename()));
    return std::max<Bytes>(room, 0);
}

std::optional<std::size_t> cardForPrediction(const std::vector<Card>& cards,
                                             std::optional<Bytes> memory)
{
    std::optional<std::size_t> best;
    for (std::size_t index = 0; index < cards.size(); ++index) {
        const Card& card = cards[index];
        if (std::min(card.free, memory.value_or(card.free)) >= leastForPrediction &&
            (!best || card.free > cards[*best].free) &&
            !CardClaim::exists(CardClaim::Use::Training, card))
            best = index;
    }
    return best;
}

} // namespace headroom

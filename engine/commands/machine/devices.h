#pragma once

#include "engine/core/monitor.h"
#include "engine/planning/card_claim.h"

// From the `device` setting to this machine's cards.
namespace headroom {

/// "cuda:N"
std::string cardName(std::size_t index);
std::size_t indexOfCard(const std::string& card);

/// Each is "cpu" or "cuda:N". Throws for a card that is not among `cards`.
std::vector<std::string> devicesFor(const std::string& setting, const std::vector<Card>& cards);

/// Claims the cards that `setting` names, or all of them for `auto`, and waits a little for
/// predictions to leave them.
CardClaim claimForTraining(const std::string& setting, const Monitor& monitor);

} // namespace headroom

#pragma once

#include "engine/core/monitor.h"
#include "engine/options/device_id.h"
#include "engine/planning/card_claim.h"

// From the `device` setting to this machine's cards.
namespace headroom {

/// Leaves the driver alone, and returns none, if the setting names the CPU.
std::vector<Card> cardsFor(const std::optional<DeviceList>& setting);
/// Throws for a card that is not among `cards`.
DeviceList devicesFor(const std::optional<DeviceList>& setting, const std::vector<Card>& cards);
/// Tells other programs how much a training needs on each of its cards.
CardClaim reserveOn(const DeviceList& devices, Bytes bytes);
/// Claims the cards that `setting` names, or all of them for `auto`. It waits a little for
/// predictions to leave those, and for idle workers to give their memory back.
CardClaim claimForTraining(const std::optional<DeviceList>& setting, const Monitor& monitor);

} // namespace headroom

#pragma once

#include "engine/core/units.h"

#include <optional>
#include <string>
#include <vector>

namespace headroom {

struct Card {
    std::string name;
    std::string uuid;
    std::string driver;
    Bytes total = 0;
    Bytes free = 0;
};

/// The NVIDIA cards that the worker will see, in the order of its `cuda:N`. Empty without a driver.
///
/// This asks the driver's management library, NVML, which unlike CUDA takes no memory on a card.
std::vector<Card> listCards();

/// The cards that a value of `CUDA_VISIBLE_DEVICES` leaves, in its order. Each entry is an index or
/// the start of a UUID, and the first that is neither ends the list.
std::vector<Card> visibleCards(const std::vector<Card>& all,
                               const std::optional<std::string>& visible);

} // namespace headroom

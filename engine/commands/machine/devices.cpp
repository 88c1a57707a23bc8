#include "engine/commands/machine/devices.h"

#include "engine/core/stopwatch.h"
#include "engine/text/phrases.h"

#include <algorithm>
#include <format>
#include <thread>

namespace headroom {
namespace {

using namespace std::chrono_literals;

/// A prediction leaves after its pass, but its worker may only just be starting.
constexpr double secondsToLeave = 20;

std::vector<Card> cardsNamedBy(const std::optional<DeviceList>& setting)
{
    std::vector<Card> all = cardsFor(setting);
    if (!setting || all.empty())
        return all;
    std::vector<Card> named;
    for (const DeviceId device : devicesFor(setting, all))
        named.push_back(all[static_cast<std::size_t>(*device.card)]);
    return named;
}

} // namespace

std::vector<Card> cardsFor(const std::optional<DeviceList>& setting)
{
    return setting && !setting->hasCards() ? std::vector<Card>() : listCards();
}

DeviceList devicesFor(const std::optional<DeviceList>& setting, const std::vector<Card>& cards)
{
    if (!setting) {
        const auto freest = std::ranges::max_element(cards, {}, &Card::free);
        return {cards.empty() ? DeviceId::cpu()
                              : DeviceId::cuda(static_cast<int>(freest - cards.begin()))};
    }
    const DeviceList& devices = *setting;
    for (const DeviceId device : devices.hasCards() ? devices : DeviceList()) {
        if (*device.card >= std::ssize(cards))
            throw badInput(std::format("there is no {}, as NVIDIA's driver shows {}", device.name(),
                                       counted(cards.size(), "GPU")),
                           {}, "the diagnostics list the available devices (headroom doctor)");
        if (std::ranges::count(devices, device) > 1)
            throw badInput(std::format("the setting 'device' names {} twice", device.name()));
    }
    return devices;
}

CardClaim reserveOn(const DeviceList& devices, Bytes bytes)
{
    return {CardClaim::Use::Reservation, cardsNamedBy(devices), bytes};
}

CardClaim claimForTraining(const std::optional<DeviceList>& setting, const Monitor& monitor)
{
    const std::vector<Card> cards = cardsNamedBy(setting);
    std::vector<Card> claimed = cards;
    claimed.push_back(CardClaim::host());
    CardClaim claim(CardClaim::Use::Training, claimed);
    const auto isInTheWay = [&cards] {
        return CardClaim::exists(CardClaim::Use::IdleWorker, CardClaim::host()) ||
               std::ranges::any_of(cards,
                                   std::bind_front(CardClaim::exists, CardClaim::Use::Prediction));
    };
    for (const Stopwatch waited; isInTheWay() && waited.seconds() < secondsToLeave;) {
        monitor.advance({"Waiting for a prediction job to release the GPU"});
        std::this_thread::sleep_for(100ms);
    }
    return claim;
}

} // namespace headroom

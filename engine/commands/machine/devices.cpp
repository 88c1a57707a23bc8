#include "engine/commands/machine/devices.h"

#include "engine/core/stopwatch.h"
#include "engine/text/phrases.h"
#include "engine/text/text.h"

#include <algorithm>
#include <format>
#include <thread>

namespace headroom {
namespace {

using namespace std::chrono_literals;

/// A prediction leaves after its pass, but its worker may only just be starting.
constexpr double secondsToLeave = 20;

std::vector<Card> cardsNamedBy(const std::string& setting)
{
    std::vector<Card> all = setting.starts_with("cpu") ? std::vector<Card>() : listCards();
    if (setting == "auto" || all.empty())
        return all;
    std::vector<Card> named;
    std::ranges::transform(devicesFor(setting, all), std::back_inserter(named),
                           [&all](const std::string& device) { return all[indexOfCard(device)]; });
    return named;
}

} // namespace

std::string cardName(std::size_t index)
{
    return std::format("cuda:{}", index);
}

std::size_t indexOfCard(const std::string& card)
{
    return std::stoul(card.substr(card.find(':') + 1));
}

std::vector<std::string> devicesFor(const std::string& setting, const std::vector<Card>& cards)
{
    if (setting == "auto")
        return {cards.empty()
                    ? "cpu"
                    : cardName(static_cast<std::size_t>(
                          std::ranges::max_element(cards, {}, &Card::free) - cards.begin()))};

    std::vector<std::string> devices = split(setting, ",");
    for (std::string& device : devices) {
        if (device == "cpu")
            continue;
        const std::size_t index = device == "cuda" ? 0 : indexOfCard(device);
        device = cardName(index);
        if (index >= cards.size())
            throw badInput(std::format("there is no {}, as NVIDIA's driver shows {}", device,
                                       counted(cards.size(), "GPU")),
                           {}, "the diagnostics list the available devices (headroom doctor)");
        if (std::ranges::count(devices, device) > 1)
            throw badInput(std::format("the setting 'device' names {} twice", device));
    }
    return devices;
}

CardClaim claimForTraining(const std::string& setting, const Monitor& monitor)
{
    const std::vector<Card> cards = cardsNamedBy(setting);
    CardClaim claim(CardClaim::Use::Training, cards);
    const auto predicts = std::bind_front(CardClaim::exists, CardClaim::Use::Prediction);
    for (const Stopwatch waited;
         std::ranges::any_of(cards, predicts) && waited.seconds() < secondsToLeave;) {
        monitor.advance({"Waiting for a prediction job to release the GPU"});
        std::this_thread::sleep_for(100ms);
    }
    return claim;
}

} // namespace headroom

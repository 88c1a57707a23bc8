#pragma once

#include <optional>
#include <string>
#include <vector>

namespace headroom {

/// The CPU, or one CUDA device.
struct DeviceId {
    std::optional<int> card; ///< Its index among the cards that the worker sees.

    static DeviceId cpu() { return {}; }
    static DeviceId cuda(int index) { return {index}; }

    bool isCard() const { return card.has_value(); }
    /// "cpu" or "cuda:N".
    std::string name() const { return card ? "cuda:" + std::to_string(*card) : "cpu"; }

    bool operator==(const DeviceId&) const = default;
};

/// The devices that share a run's steps. They are all cards, or all the CPU.
class DeviceList : public std::vector<DeviceId> {
public:
    using vector::vector;

    /// From names between commas, of which "cuda" is the first card. Empty if it is no such list.
    static std::optional<DeviceList> named(std::string_view text);

    bool hasCards() const { return !empty() && front().isCard(); }

    std::string name() const
    {
        std::string text;
        for (const DeviceId& device : *this)
            text += (text.empty() ? "" : ",") + device.name();
        return text;
    }
};

} // namespace headroom

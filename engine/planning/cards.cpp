#include "engine/planning/cards.h"

#include "engine/text/text.h"

#include <QLibrary>

#include <array>

namespace headroom {
namespace {

/// The few calls that are needed, declared here because the library comes with the driver and is
/// loaded at run time. Each returns 0 for success.
class Nvml {
public:
    Nvml() : m_library(fileName()), m_ready(call("nvmlInit_v2")) {}

    std::vector<Card> cards()
    {
        unsigned count = 0;
        if (!m_ready || !call("nvmlDeviceGetCount_v2", &count))
            return {};
        std::vector<Card> all(count);
        for (unsigned index = 0; index < count; ++index) {
            void* handle = nullptr;
            std::array<unsigned long long, 3> totalFreeUsed{};
            if (call("nvmlDeviceGetHandleByIndex_v2", index, &handle) &&
                call("nvmlDeviceGetMemoryInfo", handle, totalFreeUsed.data()))
                all[index] = {text("nvmlDeviceGetName", handle), text("nvmlDeviceGetUUID", handle),
                              text("nvmlSystemGetDriverVersion"),
                              static_cast<Bytes>(totalFreeUsed[0]),
                              static_cast<Bytes>(totalFreeUsed[1])};
        }
        return all;
    }

private:
    static QString fileName()
    {
#ifdef Q_OS_WIN
        return qEnvironmentVariable("SystemRoot") + "/System32/nvml.dll";
#else
        return "libnvidia-ml.so.1";
#endif
    }

    template <typename... Arguments>
    bool call(const char* name, Arguments... arguments)
    {
        const auto function = reinterpret_cast<int (*)(Arguments...)>(m_library.resolve(name));
        return function && function(arguments...) == 0;
    }

    template <typename... Arguments>
    std::string text(const char* name, Arguments... arguments)
    {
        constexpr unsigned length = 96;
        std::array<char, length + 1> buffer{};
        call(name, arguments..., buffer.data(), length);
        return buffer.data();
    }

    QLibrary m_library;
    bool m_ready;
};

} // namespace

std::vector<Card> listCards()
{
    // Starting NVML is slow, and a live run asks before every step.
    thread_local Nvml nvml;
    constexpr const char* variable = "CUDA_VISIBLE_DEVICES";
    return visibleCards(nvml.cards(), qEnvironmentVariableIsSet(variable)
                                          ? std::optional(qgetenv(variable).toStdString())
                                          : std::nullopt);
}

std::vector<Card> visibleCards(const std::vector<Card>& all,
                               const std::optional<std::string>& visible)
{
    if (!visible)
        return all;
    std::vector<Card> cards;
    for (const std::string& entry : split(*visible, ",")) {
        std::size_t index = 0;
        while (index < all.size() && entry != std::to_string(index) &&
               !all[index].uuid.starts_with(entry))
            ++index;
        if (index == all.size())
            break;
        cards.push_back(all[index]);
    }
    return cards;
}

} // namespace headroom

#include "engine/commands/inspection.h"

#include "engine/core/memory.h"
#include "engine/core/system.h"
#include "engine/core/version.h"
#include "engine/jobs/supervisor.h"
#include "engine/planning/cards.h"

#include <QtVersion>

namespace headroom {

Circumstances circumstancesOf(const Dataset* dataset, std::optional<Bytes> forCard)
{
    if (const std::vector<Card> cards = listCards(); !forCard && !cards.empty())
        forCard = std::ranges::max(cards, {}, &Card::free).free;
    Circumstances given{forCard.value_or(hostMemory().available), forCard.has_value()};
    if (dataset)
        given.trainImages = std::ssize(dataset->labelledImages(Split::Train));
    return given;
}

Diagnosis diagnose()
{
    Diagnosis diagnosis{
        .versions = {{"headroom", productVersion()}, {"qt", qVersion()}, {"system", systemName()}},
        .weightsFolder = Hub::fromEnvironment().folder};
    try {
        for (SystemEvent& system : askWorker<SystemEvent>(SystemJob{})) {
            diagnosis.devices = std::move(system.devices);
            diagnosis.versions.merge(system.versions);
            diagnosis.problems = std::move(system.problems);
        }
    } catch (const Error& error) {
        diagnosis.problems.emplace_back(error.what());
    }
    return diagnosis;
}

} // namespace headroom

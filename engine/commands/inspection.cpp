#include "engine/commands/inspection.h"

#include "engine/core/system.h"
#include "engine/core/version.h"
#include "engine/jobs/supervisor.h"

#include <QtVersion>

namespace headroom {
std::vector<ModelListing> listModels()
{
    std::vector<ModelListing> listings;
    for (const ModelEvent& event : askWorker<ModelEvent>(ModelsJob{}))
        listings.push_back({catalogueEntry(event.model), event.parameters});
    return listings;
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

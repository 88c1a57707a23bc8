#include "engine/commands/inspection.h"

#include "engine/core/system.h"
#include "engine/core/version.h"
#include "engine/jobs/supervisor.h"

#include <QtVersion>

namespace headroom {
namespace {

template <typename Answer>
std::vector<Answer> askWorker(const Job& job)
{
    std::vector<Answer> answers;
    const auto collect = [&answers](const Event& event) {
        if (const auto* answer = std::get_if<Answer>(&event))
            answers.push_back(*answer);
    };
    runInWorker(job, collect, [] { return false; });
    return answers;
}

} // namespace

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
        }
    } catch (const Error& error) {
        diagnosis.problems.emplace_back(error.what());
    }
    return diagnosis;
}

} // namespace headroom

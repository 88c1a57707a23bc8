#include "engine/commands/machine/diagnostics.h"

#include "engine/core/version.h"
#include "engine/jobs/worker_process.h"
#include "engine/planning/cards.h"
#include "engine/system/memory.h"
#include "engine/system/process.h"

#include <QtVersion>

#include <format>

namespace headroom {

RecommendationInputs recommendationInputsOf(const Dataset* dataset, std::optional<Bytes> forCard)
{
    if (const std::vector<Card> cards = listCards(); !forCard && !cards.empty())
        forCard = std::ranges::max(cards, {}, &Card::free).free;
    RecommendationInputs given{forCard.value_or(hostMemory().available), forCard.has_value()};
    if (dataset)
        given.trainImages = std::ssize(dataset->labelledImages(Split::Train));
    return given;
}

bool Diagnosis::isSound() const
{
    return problems.empty() &&
           std::ranges::count(checks, CheckEvent::Outcome::Failed, &CheckEvent::outcome) == 0;
}

std::string Diagnosis::report() const
{
    std::string text;
    const auto add = [&text](const std::string& name, const std::string& value) {
        text += std::format("{:<13}{}\n", name, value);
    };
    for (const auto& [name, description, total, free] : devices)
        add(name,
            std::format("{}; {} of {} free", description, formatBytes(free), formatBytes(total)));
    for (const auto& [name, version] : versions)
        add(name, version);
    add("weights", toUtf8(weightsFolder));
    for (const std::string& problem : problems)
        add("problem", problem);
    for (const CheckEvent& check : checks)
        add(nameOf(check.outcome), check.subject + ": " + check.detail);
    return text;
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

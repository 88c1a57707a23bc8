#pragma once

#include "engine/options/option.h"
#include "engine/planning/planner.h"

#include <functional>

namespace headroom {

/// A change of settings that fits.
struct FitSuggestion {
    std::vector<std::string> options; ///< Flags and their values, to be added to the command.
    Bytes peak = 0;
    std::string cost; ///< A clause.

    Overrides change() const;
};

/// By the settings' labels, such as "Tiles: 512".
std::string describeChange(const Overrides& change);

/// The answer to "will this fit?"
struct FitAssessment {
    bool fits = false;
    Profile profile;
    Memory budget;
    Bytes minimum = 0; ///< The least budget that fits.
    Plan plan;         ///< The fastest that fits, else the smallest.
    Forecast forecast;
    std::string message;
    bool hasRemarks = false; ///< The message says more than that it fits.
    std::vector<FitSuggestion> suggestions;
    /// A sentence, if the model was left to `auto`. The profile names the one that it took.
    std::string modelReason;

    /// With the model and the task that `auto` or an alias came to.
    Settings settled(Settings settings) const;
    /// The message, then a line per suggestion.
    std::string explanation() const;
    std::string listOfSuggestions() const;
};

/// The profile for the model and frozen stages of some settings.
using ProfileSource = std::function<Profile(const Settings&)>;

/// The settings besides `settings` whose profiles an assessment may ask for.
std::vector<Settings> alternativesTo(const Settings& settings, const ProbeConfig& config);

/// `supply` is all that the job could have. Suggests changes if the job does not fit, and tiles if
/// resizing would make the boxes tiny.
FitAssessment assess(const Dataset& dataset, const Settings& settings, Memory supply,
                     const ProfileSource& profileOf);

/// The same, but where fp32 was chosen for its speed and does not fit, in a precision that does.
FitAssessment assessInBestMode(const Dataset& dataset, const Settings& settings, Memory supply,
                               const ProfileSource& profileOf);

} // namespace headroom

#pragma once

#include "engine/planning/forecast.h"

#include <optional>

namespace headroom {

/// What a live job may take, where it could have `supply` in all and the user allows `memory`.
Memory limitWithin(Memory supply, std::optional<Bytes> memory, bool onCard);

/// Searches the plans for one model, workload and choice of settings.
class Planner {
public:
    /// Whether a lever that the settings fix is kept, or may be set to take less memory.
    enum class Pins { Kept, Yielding };

    Planner(Profile profile, const Workload& work, Settings settings);

    const Profile& profile() const { return m_profile; }
    const Settings& settings() const { return m_settings; }

    /// What a new plan may take, where the job could have `supply` in all.
    Memory budgetFrom(Memory supply) const;
    /// What a live run may take. A little more, so that a small change elsewhere upsets nothing.
    Memory limitFrom(Memory supply) const;

    Forecast forecast(const Plan& plan) const;
    /// Whether it is for these devices and threads, and keeps all that the settings fix.
    bool allows(const Plan& plan) const;
    bool fits(const Plan& plan, Memory budget) const { return budget.holds(forecast(plan).need); }
    std::optional<Plan> fastestWithin(Memory budget, Pins pins = Pins::Kept) const;
    Plan smallest(Pins pins = Pins::Kept) const;

private:
    std::vector<int> microBatches(Pins pins) const;
    std::vector<Plan> candidates(Pins pins) const;
    Bytes cacheFor(const Plan& plan, Memory budget) const;
    bool isWorthItsMemory(const Plan& larger, const Plan& plan) const;
    Plan withQuickerValidation(const Plan& plan, Memory budget) const;
    Plan withQuickerSaving(const Plan& plan, Memory budget) const;

    Profile m_profile;
    Workload m_work;
    Settings m_settings;
};

} // namespace headroom

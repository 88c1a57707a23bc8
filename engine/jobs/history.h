#pragma once

#include "engine/jobs/events.h"

namespace headroom {

/// What a run's events add up to. Steps that a resume repeated count once.
struct History {
    /// A recovery or an adjustment.
    struct Mark {
        std::int64_t step = 0;
        std::string text;
    };

    std::int64_t totalSteps = 0;
    DeviceList device;
    std::vector<Mark> marks;
    std::map<Path, PreviewEvent> previews; ///< The latest of each image.
    std::vector<StepEvent> steps;
    std::vector<ValidationEvent> validations;
    std::optional<EndEvent> end; ///< Empty while the run is live, and after it was killed.

    static History read(const Path& eventsFile);
    void add(const Event& event);

    std::int64_t lastStep() const { return steps.empty() ? 0 : steps.back().step; }
    std::optional<ValidationEvent> best() const;
};

} // namespace headroom

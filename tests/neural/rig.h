#pragma once

#include "engine/neural/training/trainer.h"
#include "tests/support/fixtures.h"

namespace headroom::test {

/// A trainer with its run, on four train images and one val image.
struct Rig {
    explicit Rig(Settings given) : settings(std::move(given)) {}

    /// Starts or resumes the run. The learner stays, to be looked at.
    EndEvent train(const ModelMaker& makeModel, const Hardware& hardware,
                   const Profile& profile = {})
    {
        learner.emplace(makeModel, hardware, settings);
        TrainingState position;
        if (fs::exists(run.lastCheckpoint())) {
            SafetensorsReader file(run.lastCheckpoint());
            position = readCheckpoint(file, *learner);
        }
        SupervisorLink link([this](const Event& event) { onEvent(events.emplace_back(event)); },
                            [this] { return Control{stopRequested(), false, run.adjustments()}; });
        return Trainer({run, dataset, hardware, profile, link}, {"test", dataset.classNames()},
                       *learner, position)
            .run();
    }

    template <typename Kind>
    std::vector<Kind> all() const
    {
        std::vector<Kind> found;
        for (const Event& event : events) {
            if (const auto* one = std::get_if<Kind>(&event))
                found.push_back(*one);
        }
        return found;
    }

    template <typename Kind>
    bool happenedAt(const std::vector<std::int64_t>& steps) const
    {
        return std::ranges::equal(all<Kind>(), steps, {}, &Kind::step);
    }

    Settings settings;
    Scratch scratch;
    Dataset dataset = smallDataset(scratch, 4, 1);
    RunFolder run = RunFolder::create(scratch / "run", settings, dataset);
    std::function<bool()> stopRequested = [] { return false; };
    EventSink onEvent = [](const Event&) {};
    std::vector<Event> events;
    std::optional<Learner> learner;
};

} // namespace headroom::test

#include "engine/commands/training/plan_preview.h"

#include "engine/commands/training/run_setup.h"
#include "engine/commands/training/supervision.h"
#include "engine/loader/sampler.h"
#include "engine/planning/object_sizes.h"
#include "engine/project/project.h"
#include "engine/text/phrases.h"

namespace headroom {
namespace {

class PlanPreviewer {
public:
    PlanPreviewer(const Dataset& dataset, const Settings& settings, const Monitor& monitor,
                  Bytes held, bool isLive)
        : m_dataset(dataset),
          m_settings(settings),
          m_monitor(monitor),
          m_held(held),
          m_isLive(isLive),
          m_now(assessWith({}))
    {
    }

    PlanPreview preview() const
    {
        return {m_settings, m_now, smallerBatch(), lowerResolution(), fitting(), betterView()};
    }

private:
    FitAssessment assessWith(const Overrides& change) const
    {
        return assessJob(m_dataset, withOverrides(m_settings, change), m_monitor, m_held);
    }

    /// At another size, `auto` would look at the images again, and might take another model.
    Overrides keepingTheModel(Overrides change) const
    {
        if (m_settings.model == "auto")
            change.emplace("model", m_now.profile.config.model);
        return change;
    }

    /// The image cache takes up whatever is saved, and so is left out.
    Bytes savingOf(const FitAssessment& then) const
    {
        const auto needed = [](const FitAssessment& one) {
            return one.forecast.peak.device - (one.profile.onCard ? 0 : one.plan.cache);
        };
        return needed(m_now) - needed(then);
    }

    MemoryOffer keepingTheResult(const Overrides& change, std::string_view what) const
    {
        const FitAssessment then = assessWith(change);
        if (const std::string& model = then.profile.config.model;
            model != m_now.profile.config.model)
            return {change, savingOf(then), std::format("{}, the model becomes {}", what, model)};
        const double slower = 100 * (then.forecast.stepSeconds / m_now.forecast.stepSeconds - 1);
        return {change, savingOf(then),
                std::format("{}, training gives the same result and runs {:.0f}% {}", what,
                            std::abs(slower), slower < 0 ? "faster" : "slower")};
    }

    MemoryOffer smallerBatch() const
    {
        const Plan& plan = m_now.plan;
        if (plan.microBatch > 1) {
            const std::string half = std::to_string(plan.microBatch / 2);
            return keepingTheResult(
                {{"micro-batch", half}, {"recompute", plan.recompute ? "on" : "off"}},
                "With a micro-batch of " + half);
        }
        if (plan.recompute)
            return {.cost = "The micro-batch is already one image, with activations recomputed"};
        return keepingTheResult({{"micro-batch", "1"}, {"recompute", "on"}},
                                "With activations recomputed");
    }

    MemoryOffer lowerResolution() const
    {
        const int multiple = m_settings.view().sizeMultiple;
        const int size = m_settings.size * 4 / 5 / multiple * multiple;
        if (m_settings.view().isTiled() || size < 64)
            return {.cost =
                        m_settings.view().isTiled()
                            ? "Not available with tiles, which keep the images' original resolution"
                            : "The image size is already as small as is useful"};
        // Left free, the planner would spend the saving on a larger micro-batch.
        const Overrides change =
            keepingTheModel({{"size", std::to_string(size)},
                             {"micro-batch", std::to_string(m_now.plan.microBatch)}});
        return {change, savingOf(assessWith(change)),
                m_settings.effectiveTask() == TaskKind::Semantic
                    ? std::format("At {} px, images lose detail", size)
                    : std::format(
                          "At {} px, images lose detail and {:.0f}% of the boxes are under 8 px",
                          size, 100 * shareOfBoxesBelow(8, m_dataset, {size}))};
    }

    MemoryOffer betterView() const
    {
        const std::optional<ViewProposal> proposal =
            m_isLive || !m_now.fits ? std::nullopt : proposeView(m_dataset, m_settings);
        if (!proposal)
            return {};
        const FitAssessment then = assessWith(keepingTheModel(proposal->change));
        return then.fits ? MemoryOffer{proposal->change, savingOf(then), proposal->reason}
                         : MemoryOffer();
    }

    MemoryOffer fitting() const
    {
        Overrides change{{"memory", "auto"}, {"micro-batch", "auto"}, {"recompute", "auto"}};
        const FitAssessment freed = assessWith(change);
        if (freed.fits)
            return withOverrides(m_settings, change) == m_settings
                       ? MemoryOffer{.cost = "These settings are already the fastest that fit in "
                                             "memory"}
                       : keepingTheResult(change, "With all free memory available");
        for (const FitSuggestion& suggestion : freed.suggestions) {
            Overrides more = suggestion.change();
            if (m_isLive && !std::ranges::all_of(more, [](const auto& item) {
                    return optionNamed(item.first).adjustable;
                }))
                continue;
            more.merge(keepingTheModel(change));
            return {more, savingOf(assessWith(more)),
                    std::format("{}; {}", describeChange(suggestion.change()), suggestion.cost)};
        }
        return {.cost = "No change of settings makes the run fit in the free memory"};
    }

    const Dataset& m_dataset;
    const Settings& m_settings;
    const Monitor& m_monitor;
    Bytes m_held;
    bool m_isLive;
    FitAssessment m_now;
};

Dataset datasetToLearnFrom(const Path& project, const Settings& settings)
{
    Dataset dataset = Project::open(project).dataset();
    requireLabels(dataset, settings, project);
    return dataset;
}

} // namespace

PlanPreview previewNewRun(const Path& project, const Settings& settings, const Monitor& monitor)
{
    return PlanPreviewer(datasetToLearnFrom(project, settings), settings, monitor, 0,
                         /*isLive=*/false)
        .preview();
}

PlanPreview previewLiveRun(const Path& run, Bytes held, const Monitor& monitor)
{
    const RunFolder folder = RunFolder::open(run);
    return PlanPreviewer(folder.dataset(), resumeSettingsOf(folder), monitor, held,
                         /*isLive=*/true)
        .preview();
}

std::vector<Sample> previewSamples(const Path& project, const Settings& settings,
                                   std::int64_t first, int count)
{
    const Dataset dataset = datasetToLearnFrom(project, settings);
    // In a run that long, these are of its early part, where augmentation is strongest.
    const Settings endless = withOverrides(settings, {{"steps", "1000000"}});
    Remarks ignored;
    const Sampler sampler(dataset,
                          withOverrides(endless, resolveSettings(dataset, endless, ignored, {})));
    ImageCache cache;
    std::vector<Sample> samples;
    for (std::int64_t position = first; position < first + count; ++position)
        samples.push_back(sampler.sampleAt(position, cache));
    return samples;
}

} // namespace headroom

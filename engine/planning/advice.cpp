#include "engine/planning/advice.h"

#include "engine/planning/object_sizes.h"
#include "engine/text/phrases.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace headroom {
namespace {

constexpr int allStages = 5;
constexpr int leastUsefulSide = 96;

constexpr double smallSide = 32;

std::vector<Overrides> lighterModels(const Settings& settings)
{
    std::vector<Overrides> changes;
    for (std::string name = settings.entry().lighter; !name.empty();
         name = catalogueEntry(name).lighter) {
        changes.push_back({{"model", name}});
        if (settings.effectiveTask() != settings.task)
            changes.back()["task"] = nameOf(settings.effectiveTask());
        if (settings.weights != "auto" && settings.weights != "none")
            changes.back()["weights"] = "auto";
    }
    return changes;
}

class FitAdviser {
public:
    FitAdviser(const Dataset& dataset, const Settings& settings, Memory supply,
               const ProfileSource& profileOf)
        : m_dataset(dataset), m_settings(settings), m_supply(supply), m_profileOf(profileOf)
    {
    }

    FitAssessment assess()
    {
        const Planner planner = plannerWith({});
        m_result.profile = planner.profile();
        m_result.budget = planner.budgetFrom(m_supply);
        const std::optional<Plan> fastest = planner.fastestWithin(m_result.budget);
        m_result.fits = fastest.has_value();
        m_result.plan = fastest.value_or(planner.smallest());
        m_result.forecast = planner.forecast(m_result.plan);
        m_result.minimum = planner.forecast(planner.smallest()).need.device;

        if (fastest) {
            say(std::format("This fits in memory: the run peaks at {} of a budget of {}.",
                            formatBytes(m_result.forecast.peak.device),
                            formatBytes(m_result.budget.device)));
            warnOfTinyBoxes();
            warnOfCrowds();
        } else {
            explainShortage();
            suggestWaysToFit(planner.profile().config);
        }
        if (!fastest || m_settings.effectiveTask() == TaskKind::Semantic)
            warnOfSmallFiles();
        if (m_settings.memory > m_result.budget.device)
            say(std::format(
                "The memory budget is lower than the {} asked for, because no more memory is free.",
                formatBytes(*m_settings.memory)));
        if (!m_result.profile.remark.empty())
            say(m_result.profile.remark);
        return m_result;
    }

private:
    Planner plannerWith(const Overrides& change) const
    {
        const Settings settings = withOverrides(m_settings, change);
        return {m_profileOf(settings), workloadOf(m_dataset, settings), settings};
    }

    std::optional<Forecast> forecastWith(const Overrides& change) const
    {
        const Planner planner = plannerWith(change);
        const std::optional<Plan> plan = planner.fastestWithin(planner.budgetFrom(m_supply));
        return plan ? std::optional(planner.forecast(*plan)) : std::nullopt;
    }

    void say(const std::string& sentence)
    {
        m_result.hasRemarks = !m_result.message.empty();
        m_result.message += (m_result.hasRemarks ? " " : "") + sentence;
    }

    bool suggest(const Overrides& change, std::string cost)
    {
        const std::optional<Forecast> forecast = forecastWith(change);
        if (!forecast)
            return false;
        FitSuggestion suggestion{.peak = forecast->peak.device, .cost = std::move(cost)};
        for (const auto& [key, value] : change)
            suggestion.options.insert(suggestion.options.end(), {"--" + key, value});
        m_result.suggestions.push_back(std::move(suggestion));
        return true;
    }

    /// The largest aligned value of `key` that fits along with `change`, up to `most`.
    std::optional<int> largestSide(Overrides change, const std::string& key, int most) const
    {
        const int multiple = withOverrides(m_settings, change).view().sizeMultiple;
        std::optional<int> found;
        for (int low = leastUsefulSide / multiple, high = most / multiple; low <= high;) {
            const int middle = (low + high) / 2;
            change[key] = std::to_string(middle * multiple);
            if (forecastWith(change)) {
                found = middle * multiple;
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return found;
    }

    void suggestLowerResolution(Overrides change, const std::string& otherCost = {})
    {
        const std::optional<int> size = m_settings.view().isTiled()
                                            ? std::nullopt
                                            : largestSide(change, "size", m_settings.size);
        if (!size)
            return;
        change["size"] = std::to_string(*size);
        if (m_settings.effectiveTask() == TaskKind::Semantic) {
            suggest(change, otherCost + "images that are larger than that lose detail");
            return;
        }
        suggest(change,
                std::format("{}the images lose detail: {:.0f}% of the boxes would be under {} px, "
                            "compared with {:.0f}% now",
                            otherCost, 100 * shareOfBoxesBelow(tinySide, m_dataset, {*size}),
                            tinySide,
                            100 * shareOfBoxesBelow(tinySide, m_dataset, m_settings.view())));
    }

    void suggestTiles()
    {
        const std::optional<int> tile = largestSide(
            {}, "tile",
            m_settings.view().isTiled() ? m_settings.tile : std::min(usualTile, m_settings.size));
        if (!tile)
            return;
        const Overrides change{{"tile", std::to_string(*tile)}};
        suggest(change, std::format("tiles keep full detail but show less context, and training "
                                    "takes {:.1f} times as long with the other settings unchanged",
                                    forecastWith(change)->seconds / m_result.forecast.seconds));
    }

    void warnOfTinyBoxes()
    {
        const auto gain = [this](double side) {
            return shareOfBoxesBelow(side, m_dataset, m_settings.view()) -
                   shareOfBoxesBelow(side, m_dataset, {.tile = 1});
        };
        const double side = gain(tinySide) >= 0.1 ? tinySide : smallSide;
        // Boxes that are merely small at a low size are better served by a higher one.
        if (side == smallSide && (gain(smallSide) < 0.5 || m_settings.size < usualTile))
            return;
        say(std::format("Resizing to {} px leaves {:.0f}% of the boxes under {} px; training on "
                        "tiles would keep the boxes at their original size.",
                        m_settings.size,
                        100 * shareOfBoxesBelow(side, m_dataset, m_settings.view()), side));
        suggestTiles();
    }

    void warnOfSmallFiles()
    {
        int longest = 0;
        for (const Image* image : m_dataset.labelledImages(Split::Train))
            longest = std::max(longest, image->size.longestSide());
        if (m_settings.view().isTiled() || longest >= m_settings.size)
            return;
        say(std::format(
            "The images have at most {} px on their longest side, and are enlarged to {} px. "
            "Shrinking the files saves no memory, but lowering the image size (--size) does.",
            longest, m_settings.size));
    }

    void warnOfCrowds()
    {
        const std::int64_t most = m_settings.entry().maxObjects.value_or(0);
        if (most == 0)
            return;
        const auto crowded = std::ranges::count_if(m_dataset.images, [&](const Image& image) {
            const std::int64_t seen =
                (m_settings.view().isTiled() ? m_settings.view().inputFor(image.size) : image.size)
                    .pixels();
            return std::ssize(image.annotations) * seen > most * image.size.pixels();
        });
        if (crowded > 0)
            say(std::format("{} can detect at most {} objects in one {}, and that limit is "
                            "exceeded in {}; {}tiles would each hold fewer objects.",
                            m_settings.model, most, m_settings.view().isTiled() ? "tile" : "image",
                            counted(static_cast<std::size_t>(crowded), "image"),
                            m_settings.view().isTiled() ? "smaller " : ""));
    }

    void explainShortage()
    {
        const auto& [parts, need] = std::pair(m_result.forecast.parts, m_result.forecast.need);
        if (need.device <= m_result.budget.device) {
            say(std::format("This does not fit in memory: besides GPU memory, the run needs {} of "
                            "system memory, and only {} is available.",
                            formatBytes(need.host), formatBytes(m_result.budget.host)));
            return;
        }
        say(std::format(
            "This does not fit in memory: the run needs at least {}, and the budget is {}.",
            formatBytes(m_result.minimum), formatBytes(m_result.budget.device)));

        const Bytes state = parts.weights + parts.gradients + parts.optimiser;
        const Bytes pass = parts.activations + parts.loss + parts.workspace;
        const Planner tiniest =
            plannerWith({{"size", "32"}, {"tile", "off"}, {"micro-batch", "1"}});
        const Bytes floor =
            tiniest.forecast(tiniest.smallest(Planner::Pins::Yielding)).need.device - parts.loader;
        if (floor > m_result.budget.device)
            say(std::format(
                "The weights, their gradients and the optimiser's state take {} on top of the {} "
                "that the runtime needs, so a smaller batch or resolution cannot help.",
                formatBytes(state), formatBytes(parts.runtime)));
        else if (parts.loader > pass)
            say(std::format("The data loader needs too much memory: images and labels take {}.",
                            formatBytes(parts.loader)));
        else
            say(std::format("The activations are too large: together with temporary buffers, they "
                            "take {} at micro-batch {}.",
                            formatBytes(pass), m_result.plan.microBatch));
    }

    void suggestWaysToFit(const ProbeConfig& config)
    {
        Overrides unpinned;
        for (const char* key : {"micro-batch", "recompute", "offload", "loader-threads"}) {
            if (optionNamed(key).get(m_settings) != "auto")
                unpinned[key] = "auto";
        }
        suggest(unpinned, "training gives the same result, but may be slower");
        const Bytes enough = (m_result.minimum + mebibyte - 1) / mebibyte;
        suggest({{"memory", std::format("{}MiB", enough)}},
                "training gives the same result, and that much memory is free");

        if (config.variant.fineLevel)
            suggest({{"fine-level", "off"}}, "tiny objects are found less well");
        suggestTiles();
        suggestLowerResolution({});
        if (config.pretrainedBackbone)
            suggest({{"freeze", std::to_string(allStages)}},
                    "the backbone is frozen, which lowers accuracy most on images that are unlike "
                    "everyday photos");
        suggest({{"optimizer", "sgd"}}, "sgd usually needs many more epochs");
        for (const Overrides& lighter : lighterModels(m_settings)) {
            if (!suggest(lighter, "this smaller model is usually less accurate"))
                suggestLowerResolution(lighter,
                                       "this smaller model is usually less accurate, and ");
        }
    }

    const Dataset& m_dataset;
    const Settings& m_settings;
    Memory m_supply;
    const ProfileSource& m_profileOf;
    FitAssessment m_result;
};

} // namespace

Overrides FitSuggestion::change() const
{
    Overrides result;
    for (std::size_t word = 0; word + 1 < options.size(); word += 2)
        result[options[word].substr(2)] = options[word + 1];
    return result;
}

std::string describeChange(const Overrides& change)
{
    std::vector<std::string> settings;
    for (const auto& [key, value] : change)
        settings.push_back(optionNamed(key).label + ": " + value);
    return join(settings, ", ");
}

Settings FitAssessment::settled(Settings settings) const
{
    settings.model = profile.config.model;
    settings.task = profile.config.task;
    return settings;
}

std::string FitAssessment::explanation() const
{
    std::string text = fits || modelReason.empty() ? message : modelReason + ' ' + message;
    if (!suggestions.empty())
        text += fits ? " This change would fit too:" : " Each of these changes would make it fit:";
    return text + listOfSuggestions();
}

std::string FitAssessment::listOfSuggestions() const
{
    std::string text;
    for (const FitSuggestion& suggestion : suggestions)
        text += std::format("\n  {} ({}), with a peak of {}: {}.",
                            describeChange(suggestion.change()), join(suggestion.options, " "),
                            formatBytes(suggestion.peak), suggestion.cost);
    return text;
}

std::vector<Settings> alternativesTo(const Settings& settings, const ProbeConfig& config)
{
    std::vector<Settings> alternatives;
    if (config.pretrainedBackbone)
        alternatives.emplace_back(settings).freeze = allStages;
    for (const Overrides& lighter : lighterModels(settings))
        alternatives.push_back(withOverrides(settings, lighter));
    return alternatives;
}

FitAssessment assess(const Dataset& dataset, const Settings& settings, Memory supply,
                     const ProfileSource& profileOf)
{
    return FitAdviser(dataset, settings, supply, profileOf).assess();
}

FitAssessment assessInBestMode(const Dataset& dataset, const Settings& settings, Memory supply,
                               const ProfileSource& profileOf)
{
    FitAssessment fastest = assess(dataset, settings, supply, profileOf);
    const std::vector<ComputeMode>& modes = fastest.profile.modes;
    if (fastest.fits || settings.precision || modes.size() < 2 ||
        modes.front().precision != Precision::Fp32)
        return fastest;
    Settings reduced = settings;
    reduced.precision = modes[1].precision;
    FitAssessment leaner = assess(dataset, reduced, supply, profileOf);
    return leaner.minimum < fastest.minimum ? leaner : fastest;
}

} // namespace headroom

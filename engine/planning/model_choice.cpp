#include "engine/planning/model_choice.h"

#include "engine/planning/object_sizes.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace headroom {
namespace {

/// DETR sees the image in cells of 32 px, and seldom finds what is much smaller.
constexpr double leastSideForDetr = 24;
/// Well before it runs out of queries, it begins to miss objects in a crowd.
constexpr std::int64_t crowdedImage = detrQueries / 3;

/// The transfer score from which a COCO detector beats a dense model. It is lower where there are
/// few images for that to learn from.
double leastTransferScore(std::size_t trainImages)
{
    const double plenty =
        std::clamp(std::log2(static_cast<double>(trainImages) / 25) / 3, 0.0, 1.0);
    return std::lerp(0.25, 0.45, plenty);
}

class ModelChooser {
public:
    ModelChooser(const Dataset& dataset, const Settings& settings, const ModelTrials& trials)
        : m_dataset(dataset), m_settings(settings), m_trials(trials)
    {
    }

    ModelChoice choose()
    {
        if (m_settings.task == TaskKind::Semantic)
            return choiceOf(usualModelFor(m_settings.task).name,
                            "it is the usual model for label maps");
        if (const std::optional<std::string> clause = presumesPlainModel())
            return plain(*clause);
        if (const std::optional<std::string> clause = againstCocoDetectors())
            return dense(*clause);
        // D-FINE must be clearly better, since only DETR keeps what it finds under other names.
        const std::optional<Look> dfine = lookAtFirstOf({"dfine-s", "dfine-n"});
        const std::optional<Look> detr = lookAtFirstOf({"detr-resnet-50"});
        const std::optional<Look> best =
            dfine && (!detr || dfine->score > detr->score + 0.05) ? dfine : detr;
        if (!best)
            return dense(m_obstacle);
        if (best->score < leastTransferScore(m_images.size()))
            return dense(std::format("detectors of everyday objects do poorly on these images "
                                     "(AP50 {:.2f} before training)",
                                     best->score));
        return choiceOf(best->model,
                        std::format("it already finds these objects (AP50 {:.2f} before training)",
                                    best->score));
    }

private:
    struct Look {
        std::string model;
        double score = 0;
    };

    static ModelChoice choiceOf(const std::string& model, const std::string& clause)
    {
        return {model, std::format("The model is {}, because {}.", model, clause)};
    }

    /// A clause, if the settings would not suit weights from COCO.
    std::optional<std::string> presumesPlainModel() const
    {
        if (m_settings.weights != "auto" && m_settings.weights != "pretrained")
            return m_settings.weights == "none"
                       ? "the run starts from random weights"
                       : "it is the usual model for a file of pretrained weights";
        // A rate that suits the usual model would wreck a transformer.
        if (m_settings.learningRate || m_settings.backboneRate ||
            m_settings.optimizer != Settings().optimizer)
            return "it is the usual model for a run that sets its own optimiser or learning rates";
        return std::nullopt;
    }

    /// A clause, if the view or the labels settle it without a look.
    std::optional<std::string> againstCocoDetectors() const
    {
        if (!readyMadeModel().offers(m_settings.task))
            return "it can learn the task " + nameOf(m_settings.task) +
                   ", and starts from features that know objects";
        if (m_settings.view().isTiled())
            return "it suits the small objects that tiles are for";
        if (const double small = shareOfBoxesBelow(leastSideForDetr, m_dataset, m_settings.view());
            small > 0.5)
            return std::format("{:.0f}% of the objects are under {} px at this image size",
                               100 * small, leastSideForDetr);
        if (const double crowded = shareInCrowds(); crowded > 0.5)
            return std::format("{:.0f}% of the objects are in images that have over {} of them",
                               100 * crowded, crowdedImage);
        return std::nullopt;
    }

    double shareInCrowds() const
    {
        double crowded = 0;
        double all = 0;
        for (const Image* image : m_images) {
            const auto count = static_cast<double>(image->annotations.size());
            crowded += count > crowdedImage ? count : 0;
            all += count;
        }
        return crowded / std::max(all, 1.0);
    }

    std::optional<Look> lookAtFirstOf(std::initializer_list<const char*> names)
    {
        for (const char* name : names) {
            const CatalogueEntry& model = catalogueEntry(name);
            if (!m_trials.hasWeights(model))
                m_obstacle = "the weights of " + model.name + " cannot be downloaded";
            else if (!m_trials.fits(model))
                m_obstacle = model.name + " does not fit in memory";
            else if (const std::optional<double> score = m_trials.look(model))
                return Look{model.name, *score};
            else
                m_obstacle = model.name + " could not be tried on the images";
        }
        return std::nullopt;
    }

    ModelChoice dense(const std::string& clause) const
    {
        const CatalogueEntry& best = catalogueEntry("fcos-resnet50-c4");
        if (!m_trials.hasWeights(best))
            return plain(std::format("the weights of {} cannot be downloaded", best.name));
        return m_trials.fits(best) ? choiceOf(best.name, clause)
                                   : plain(best.name + " does not fit in memory");
    }

    ModelChoice plain(const std::string& clause) const
    {
        const CatalogueEntry& usual = catalogue().front();
        // A file of weights is of no use to another model.
        const bool mayChange = m_settings.weights == "auto" || m_settings.weights == "none";
        return mayChange && !m_trials.fits(usual)
                   ? choiceOf(usual.lighter, usual.name + " does not fit in memory")
                   : choiceOf(usual.name, clause);
    }

    const Dataset& m_dataset;
    const Settings& m_settings;
    const ModelTrials& m_trials;
    std::vector<const Image*> m_images = m_dataset.labelledImages(Split::Train);
    std::string m_obstacle; ///< A clause on why the latest model could not be looked at.
};

} // namespace

ModelChoice chooseModel(const Dataset& dataset, const Settings& settings, const ModelTrials& trials)
{
    return ModelChooser(dataset, settings, trials).choose();
}

} // namespace headroom

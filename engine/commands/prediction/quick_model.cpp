#include "engine/commands/prediction/quick_model.h"

#include "engine/system/derived_files.h"
#include "engine/text/phrases.h"

#include <ranges>

namespace headroom {
namespace {

constexpr std::size_t mostExamples = 64;
constexpr std::size_t mostLatest = 12;
const DerivedFiles quickModels{"quick", ".safetensors", 32 * mebibyte};

bool teachesObjects(const Image& image)
{
    return image.split != Split::Test && !image.hasLabelMap() &&
           (image.labelled || !image.rejected.empty());
}

/// By turns, the newest image of each class, and the newest that has no objects.
std::vector<const Image*> byTurnsOfClasses(const Dataset& dataset)
{
    std::map<ClassId, std::vector<const Image*>> byClass;
    for (const Image& image :
         dataset.images | std::views::reverse | std::views::filter(teachesObjects)) {
        const auto add = [&image](std::vector<const Image*>& own) {
            if (own.size() < mostExamples && (own.empty() || own.back() != &image))
                own.push_back(&image);
        };
        if (image.annotations.empty())
            add(byClass[std::numeric_limits<ClassId>::max()]);
        for (const Annotation& object : image.annotations)
            add(byClass[object.classId]);
    }
    std::vector<const Image*> images;
    for (std::size_t turn = 0; turn < mostExamples; ++turn) {
        for (const auto& [id, own] : byClass) {
            if (turn < own.size())
                images.push_back(own[turn]);
        }
    }
    return images;
}

QuickExample exampleOf(const Image& image, const Dataset& dataset)
{
    QuickExample example{image.file, image.size, {}, image.ignoredRegions()};
    for (const Annotation& object : image.annotations) {
        if (object.crowd)
            example.ignored.push_back(object.shape.box);
        else
            example.objects.push_back({object.shape.box, dataset.labelOf(object.classId)});
    }
    if (!image.labelled) {
        example.ignored.clear();
        example.rejected = image.rejected;
    }
    return example;
}

/// There are two sizes only, since the cached features are those of one size.
int inputSizeFor(const std::vector<QuickExample>& examples)
{
    constexpr int usual = 640;
    constexpr double smallSide = 14;
    int balance = 0;
    for (const QuickExample& example : examples) {
        const double scale = static_cast<double>(usual) / example.size.longestSide();
        for (const Detection& object : example.objects)
            balance += scale < 1 && scale * std::sqrt(object.shape.box.area()) < smallSide ? 2 : -1;
    }
    return balance > 0 ? 1024 : usual;
}

} // namespace

QuickLabels QuickLabels::of(const Dataset& dataset, const std::vector<ImageId>& latest)
{
    std::vector<const Image*> images;
    for (const ImageId id : latest | std::views::take(mostLatest))
        images.push_back(dataset.findImage(id));
    std::ranges::copy(byTurnsOfClasses(dataset), std::back_inserter(images));

    QuickLabels labels{
        {.name = quickModelName, .classes = dataset.classNames(), .mapping = dataset.mapping}};
    for (std::set<ImageId> taken; const Image* image : images) {
        if (image && teachesObjects(*image) && labels.examples.size() < mostExamples &&
            taken.insert(image->id).second)
            labels.examples.push_back(exampleOf(*image, dataset));
    }
    labels.model.view.size = inputSizeFor(labels.examples);
    return labels;
}

std::size_t QuickLabels::labelledImages() const
{
    return static_cast<std::size_t>(std::ranges::count_if(
        examples, [](const QuickExample& one) { return !one.objects.empty(); }));
}

std::string QuickLabels::key() const
{
    const auto spell = [](const Box& box) {
        return std::format(" {} {} {} {}", box.x, box.y, box.width, box.height);
    };
    std::vector<std::string> lines;
    for (const QuickExample& example : examples) {
        std::string& line = lines.emplace_back(
            std::format("{} {}", toUtf8(example.file), stampOf(example.file).second));
        for (const Detection& object : example.objects)
            line += std::format(" {}:{}", object.label, spell(object.shape.box));
        for (const Box& region : example.ignored)
            line += " ignored" + spell(region);
        for (const Box& region : example.rejected)
            line += " rejected" + spell(region);
    }
    std::ranges::sort(lines);
    return std::format("{} {}\n{}", model.classes.size(), model.mapping.key(), join(lines, "\n"));
}

std::string QuickModel::describe() const
{
    const char* verdict = !score.isUseful()
                              ? "That is too little to be of help, so it suggests nothing yet."
                          : score.ap50 < 0.7 ? "Expect to correct it often."
                                             : "Most of its suggestions should be right.";
    return std::format("The quick model has learnt from {}, and reaches AP50 {:.2f} on labels that "
                       "it was not shown. {}",
                       counted(score.images, "image"), score.ap50, verdict);
}

std::optional<QuickModel> tryToLearn(PredictionSession& session, const QuickLabels& labels,
                                     const Monitor& monitor)
{
    LearnJob job{{.format = ModelSource::Format::Quick,
                  .file = quickModels.pathFor(labels.key()),
                  .description = labels.model,
                  .backbone = session.findPublished(readyMadeModel().pretrained.value(), monitor,
                                                    "or train a run instead")},
                 labels.examples};
    const bool areEnough = labels.labelledImages() >= leastQuickExamples;
    if (!areEnough)
        std::erase_if(job.examples, [](const QuickExample& one) { return one.objects.empty(); });
    if (!DerivedFiles::reuse(job.model.file)) {
        quickModels.makeRoom();
        session.learn(job, monitor);
    }
    if (!fs::exists(job.model.file))
        return std::nullopt;
    return QuickModel{job.model, QuickScore::of(SafetensorsReader(job.model.file).metadata())};
}

QuickModel learnQuickModel(PredictionSession& session, const QuickLabels& labels,
                           const Monitor& monitor)
{
    if (labels.labelledImages() < leastQuickExamples)
        throw badInput(
            std::format("the quick model needs {} labelled images with objects, and can use {}",
                        leastQuickExamples, labels.labelledImages()),
            {}, "label a few more first");
    if (std::optional<QuickModel> model = tryToLearn(session, labels, monitor))
        return *model;
    throw badInput("too few of the labelled images can be read for the quick model to learn from");
}

} // namespace headroom

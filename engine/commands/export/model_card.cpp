#include "engine/commands/export/model_card.h"

#include "engine/catalogue/catalogue.h"
#include "engine/core/version.h"
#include "engine/options/config_file.h"
#include "engine/text/text.h"

#include <format>

namespace headroom {
namespace {

/// The user's text, so that neither Markdown nor HTML takes any of it for markup.
std::string escaped(const std::string& text)
{
    static const std::map<char, std::string> entities{
        {'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'\n', " "}, {'\r', " "}};
    std::string result;
    for (const char letter : text) {
        if (const auto entity = entities.find(letter); entity != entities.end())
            result += entity->second;
        else
            result.append(contains(R"(\`*_~[]|#$:@)", {&letter, 1}) ? 1 : 0, '\\') += letter;
    }
    return result;
}

std::string outputsOfTask(TaskKind task)
{
    switch (task) {
    case TaskKind::Masks:
        return "- `masks` `[n, 28, 28]` are probabilities. Stretch each over its row of "
               "`mask_boxes`, which may\n  reach beyond the image, and keep what is above 0.5.\n";
    case TaskKind::Keypoints:
        return "- `keypoints` `[n, k, 3]` are x, y and a score. The metadata `skeletons` says "
               "which of the k\n  belong to each class.\n";
    case TaskKind::Oriented:
        return "- `corners` `[n, 4, 2]` are x and y of each rotated box's corners, clockwise.\n";
    case TaskKind::Boxes:
    case TaskKind::Semantic:
        break;
    }
    return {};
}

std::string usageOfSegmenter(const ModelDescription& model)
{
    return std::format(
        "- Input `image`: uint8 RGB `[height, width, 3]` of any size.\n- Output `label_map`: int64 "
        "`[height, width]`, with the labels below. {} means none of those classes.\n- The file {} "
        "by itself.\n",
        model.classes.size(),
        model.view.isTiled()
            ? std::format("cuts the image into tiles of {} px and blends them", model.view.side())
            : std::format("resizes the image to a longest side of {} px", model.view.side()));
}

std::string usageOfDetector(const ExportedModel& exported)
{
    std::string text =
        exported.canvas
            ? std::format("- Input `images`: float `[batch, 3, {}, {}]`, RGB from 0 to 255. Put "
                          "the resized image at the\n  top left, and pad the rest with the value "
                          "114.\n- Outputs `boxes` `[batch, n, 4]`, as x1, y1, x2, y2 in that "
                          "input's pixels, and `scores`\n  `[batch, n, classes]`. Non-maximum "
                          "suppression has not been applied.\n",
                          exported.canvas->height, exported.canvas->width)
            : std::format("- Input `image`: uint8 RGB `[height, width, 3]` of any size.\n- "
                          "Outputs, highest score first: `boxes` `[n, 4]`, as x1, y1, x2, y2 in "
                          "the image's pixels, `scores`\n  and `labels`.\n");
    text += outputsOfTask(exported.model.task);
    if (!exported.model.view.isTiled())
        text += std::format("- The network works on images resized to a longest side of {} px.\n",
                            exported.model.view.size);
    text += std::format("- The threshold is {}.\n", *exported.request.threshold);
    if (const std::optional<int> tile = exported.model.view.tile)
        text += std::format("- The file takes one tile of {} px at a time. The code that merges "
                            "the tiles' detections must apply the threshold.\n",
                            *tile);
    return text;
}

std::string usageOf(const ExportedModel& exported)
{
    if (exported.request.format == ModelFormat::Safetensors)
        return std::format("Headroom reads this file on any machine: `headroom predict FILE "
                           "IMAGES` predicts with it,\nand `headroom train PROJECT --model "
                           "{} --weights FILE` starts a new run from it.\n",
                           exported.model.name);
    std::string text = exported.model.task == TaskKind::Semantic ? usageOfSegmenter(exported.model)
                                                                 : usageOfDetector(exported);
    if (exported.model.mapping.levels)
        text += std::format("- Images of more than 8 bits must be scaled to 8 bits, with {}.\n",
                            exported.model.mapping.levels->describe());
    if (const std::optional<Bands>& bands = exported.model.mapping.bands)
        text += std::format("- A TIFF must be read with {}. The samples leave that to a library "
                            "such as GDAL, and refuse TIFF files.\n",
                            describe(*bands));
    return text + "\n`predict.py`, `predict.cpp` and `Predict.cs` in this folder are samples that "
                  "carry out these steps.\n";
}

std::string classesOf(const ExportedModel& exported)
{
    const auto figure = [](double value) {
        return value == notMeasured ? "" : std::format("{:.3f}", value);
    };
    const Scores& scores = exported.verification.exported.scores;
    std::string text =
        std::format("| Label | Class | {} |\n|---|---|---|---|---|\n",
                    scores.areOfPixels ? "Images | IoU | Boundary F" : "Boxes | AP | AP50");
    for (int label = 0; const ClassScores& one : scores.classes)
        text += std::format("| {} | {} | {} | {} | {} |\n", label++, escaped(one.name), one.objects,
                            figure(one.metrics.at(0).value), figure(one.metrics.at(1).value));
    return text + "\nThe counts and scores are for the images that the file was verified on.\n" +
           scores.describeRoughness() + '\n';
}

std::string trainingOf(const RunFolder& run, const ModelDescription& model)
{
    const Dataset dataset = run.dataset();
    std::string text = std::format("| Split | Images | {} |\n|---|---|---|\n",
                                   model.task == TaskKind::Semantic ? "Regions" : "Boxes");
    for (const Split split : {Split::Train, Split::Val, Split::Test}) {
        const std::vector<const Image*> images = dataset.labelledImages(split);
        std::size_t boxes = 0;
        for (const Image* image : images)
            boxes += image->annotations.size();
        text += std::format("| {} | {} | {} |\n", nameOf(split), images.size(), boxes);
    }
    if (dataset.labelledImages(Split::Val).empty())
        text += "\nThe run had no validation images, so the scores above were measured on training "
                "images and overstate the model's accuracy.\n";
    Settings settings = run.adjustedSettings();
    settings.size = model.view.size; // These weights may be from before an adjustment.
    settings.weights = toUtf8(pathFromUtf8(settings.weights).filename());
    return text + "\n```yaml\n" + toYaml(settings) + "```\n";
}

std::string licenceOf(const ModelDescription& model)
{
    const std::optional<PublishedWeights>& published = catalogueEntry(model.name).pretrained;
    const std::string origin =
        model.pretrainedBackbone && published
            ? std::format("These weights were fine-tuned from pretrained weights. Unless the run "
                          "was given other weights to start from, those are `{}`,\ntrained on {} "
                          "and published under {}.",
                          published->file.repository, published->data, published->licence)
            : "These weights were trained from scratch, so no licence of published weights "
              "applies.";
    return origin + "\nHeadroom places no licence terms on these weights. The terms of the "
                    "training data may apply.\n";
}

} // namespace

std::string modelCardOf(const ExportedModel& exported, const std::optional<RunFolder>& run)
{
    std::string text = std::format(
        "# {}\n\n{}, `{}`, exported by Headroom {} with {} "
        "weights.\n\n## Use\n\n{}",
        escaped(toUtf8(exported.request.file.filename())),
        exported.model.task == TaskKind::Semantic ? "A semantic segmenter" : "An object detector",
        exported.model.name, productVersion(), exported.request.fp16 ? "fp16" : "fp32",
        usageOf(exported));
    text += "\n## Verification\n\n| Measure | Result |\n|---|---|\n";
    for (const auto& [name, value] : exported.summaryRows())
        text += std::format("| {} | {} |\n", name, value);
    text += "\n## Classes\n\n" + classesOf(exported);
    if (run)
        text += "\n## Data and settings\n\n" + trainingOf(*run, exported.model);
    return text + "\n## Licence\n\n" + licenceOf(exported.model);
}

} // namespace headroom

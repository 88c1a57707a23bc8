#include "app/cli/command.h"
#include "engine/commands/export/export_model.h"

#include <format>

namespace headroom::cli {
namespace {

Json toJson(const ExportedModel& result)
{
    const auto& [images, agreement, own, exported] = result.verification;
    return {{"verified", true}, // Or else `exportModel` has thrown.
            {"file", result.request.file},
            {"folder", result.companion()},
            {"threshold", *result.request.threshold},
            {"bytes", result.size},
            {"images", images},
            {"boxes_compared", agreement.compared},
            {"boxes_differing", agreement.differing},
            {"max_box_error_px", agreement.maxBoxError},
            {"max_score_error", agreement.maxScoreError},
            {"min_mask_iou", agreement.leastMaskIou},
            {"max_point_error_px", agreement.maxPointError},
            {"pixel_agreement", agreement.pixelAgreement()},
            {"ap", own.scores.primary()},
            {"exported_ap", exported.scores.primary()},
            {"latency_ms", own.seconds * 1000},
            {"exported_latency_ms", exported.seconds * 1000}};
}

ExitStatus exportRun(const Arguments& arguments, Console& console)
{
    const Path file = arguments.path("--out");
    const std::string usual = file.extension() == ".safetensors" ? "safetensors" : "onnx";
    const ExportedModel result =
        exportModel({.run = arguments.path("run"),
                     .file = file,
                     .format = modelFormatNamed(arguments.text("--format").value_or(usual)),
                     .raw = arguments.has("--raw"),
                     .fp16 = arguments.has("--fp16"),
                     .threshold = arguments.threshold(),
                     .images = arguments.optionalPath("--images"),
                     .replace = arguments.has("--replace"),
                     .resources = resourcesFrom(arguments)},
                    console.monitor());
    std::string text = std::format("Exported and verified {}\n", toUtf8(result.request.file));
    for (const auto& [name, value] : result.summaryRows())
        text += std::format("  {:<20}{}\n", name, value);
    text += std::format("The model card {} in {}\n",
                        result.request.format == ModelFormat::Onnx ? "and samples are" : "is",
                        toUtf8(result.companion()));
    console.printResult(toJson(result), text);
    return ExitStatus::Done;
}

} // namespace

std::vector<Command> exportCommands()
{
    using enum Parameter::Count;
    return {
        {"export",
         "Export a model, and verify that the exported file predicts the same boxes as Headroom.",
         {{"run", "A run's folder, a checkpoint, or detr-resnet-50."},
          {"--out", "The file to write.", One, "FILE"},
          {"--format", "onnx or safetensors. Default: by the file's extension, or onnx.", Optional,
           "NAME"},
          {"--raw",
           "Export the network without resizing or non-maximum suppression. It takes float batches "
           "of a fixed image size.",
           Switch},
          {"--fp16", "Store the weights in half precision.", Switch},
          {"--threshold",
           "The lowest score that the file reports. Default: the threshold that 'headroom review' "
           "suggests for the run.",
           Optional, "X"},
          {"--images",
           "Verify on the images in this folder instead of the run's validation images.", Optional,
           "DIR"},
          {"--replace", "Overwrite the output file even if it is not an earlier Headroom export.",
           Switch},
          deviceParameter(),
          memoryParameter()},
         exportRun}};
}

} // namespace headroom::cli

#include "engine/commands/export/export_model.h"

#include "engine/catalogue/catalogue.h"
#include "engine/commands/export/companion_folder.h"
#include "engine/commands/export/model_card.h"
#include "engine/commands/export/verification.h"
#include "engine/commands/prediction/model_lookup.h"
#include "engine/commands/review/evaluate.h"
#include "engine/commands/runs/lineage.h"
#include "engine/core/qt_strings.h"
#include "engine/jobs/worker_process.h"
#include "engine/system/files.h"
#include "engine/system/platform.h"
#include "engine/text/phrases.h"

#include <QTemporaryDir>

#include <cmath>
#include <format>

namespace headroom {
namespace {

void requireRawForm(TaskKind task)
{
    if (task != TaskKind::Boxes)
        throw badInput(std::format("a model of the task {} has no raw form", nameOf(task)), {},
                       "turn off the raw option (--raw)");
}

void requireSound(const ModelExportRequest& request)
{
    if (request.raw && request.format != ModelFormat::Onnx)
        throw badInput("only ONNX models can be exported in raw form", {},
                       "choose the ONNX format, or turn off the raw option (--raw)");
    if (const double threshold = request.threshold.value_or(0);
        std::isnan(threshold) || threshold < 0 || threshold > 1)
        throw badInput(std::format("the threshold cannot be {}", threshold), {},
                       "give a number from 0 to 1");
    if (fs::is_directory(request.file))
        throw badInput("this is a folder", request.file,
                       "name a file in it, such as model." + nameOf(request.format));
}

/// The smallest that holds every one of the images, so that those of one shape get the very input
/// that they get in Headroom.
Size canvasFor(const VerificationSet& samples, InputView view)
{
    Size canvas;
    for (const Size image : samples.sizes) {
        const auto [width, height] =
            view.isTiled() ? Size{view.side(), view.side()} : view.inputFor(image);
        canvas = {std::max(canvas.width, width), std::max(canvas.height, height)};
    }
    return view.padded(canvas);
}

/// With images of the user's to verify on, an export can do without a run that is damaged.
std::optional<RunFolder> runOf(const ModelSource& source, const ModelExportRequest& request)
try {
    return source.format == ModelSource::Format::Checkpoint ? runContaining(source.file)
                                                            : std::nullopt;
} catch (const Error&) {
    if (!request.images)
        throw;
    return std::nullopt;
}

double bestThresholdOf(const ModelSource& source, const std::optional<RunFolder>& run,
                       const PredictionResources& resources, const Monitor& monitor)
{
    std::string why = "there are no val labels from which to choose the best one";
    try {
        if (run && run->dataset().hasObjects(Split::Val)) {
            const Monitor quiet{.progress = monitor.progress,
                                .stopRequested = monitor.stopRequested};
            RunExaminer examiner(source.file, RunExaminer::Predictions::Fresh, resources, quiet);
            return examiner.predictOn(examiner.frozenLabels(), Split::Val, quiet)
                .review()
                .suggested.threshold;
        }
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::BadInput)
            throw;
        why = "the run's val images cannot be read";
    }
    monitor.notice(std::format("The threshold is {}, as {}.", defaultThreshold, why));
    return defaultThreshold;
}

Verification writeAndVerify(const ExportJob& job, const VerificationSet& samples,
                            const PredictionResources& resources, const Monitor& monitor)
{
    const fs::file_time_type saved = fs::last_write_time(job.source.file);
    const auto advance = [&monitor](const Event& /*event*/) { monitor.advance({"Exporting"}); };
    try {
        advance({});
        runInWorker(job, advance, stoppedBy(monitor.stopRequested), {.expectedSeconds = 10});
        return verify(job, samples, resources, monitor);
    } catch (const Error& error) {
        if (error.kind() == Error::Kind::Failed && fs::last_write_time(job.source.file) != saved)
            throw failure("the run saved a new checkpoint during the export", job.source.file,
                          "export again, or pause the run first");
        throw;
    }
}

} // namespace

std::string nameOf(ModelFormat format)
{
    return format == ModelFormat::Onnx ? "onnx" : "safetensors";
}

ModelFormat modelFormatNamed(const std::string& name)
{
    for (const ModelFormat format : {ModelFormat::Onnx, ModelFormat::Safetensors}) {
        if (name == nameOf(format))
            return format;
    }
    throw badInput(std::format("there is no model format named '{}'", name), {},
                   "choose onnx or safetensors");
}

Path ExportedModel::companion() const
{
    Path name = request.file.stem();
    return request.file.parent_path() / (name += '-' + nameOf(request.format));
}

std::vector<std::pair<std::string, std::string>> ExportedModel::summaryRows() const
{
    const auto& [images, agreement, own, exported] = verification;
    std::vector<std::pair<std::string, std::string>> rows;
    if (const std::optional<double> share = agreement.pixelAgreement())
        rows = {
            {"Same pixels", std::format("{:.4f}%, in {}", 100 * *share, counted(images, "image"))}};
    else
        rows = {
            {"Same boxes", std::format("{} of {}, in {}", agreement.compared - agreement.differing,
                                       agreement.compared, counted(images, "image"))},
            {"Largest difference", std::format("{:.4f} px, and {:.6f} in score",
                                               agreement.maxBoxError, agreement.maxScoreError)}};
    if (const std::optional<double> iou = agreement.leastMaskIou)
        rows.emplace_back("Lowest mask IoU", std::format("{:.4f}", *iou));
    if (const std::optional<double> error = agreement.maxPointError)
        rows.emplace_back("Furthest point", std::format("{:.4f} px", *error));
    if (own.scores.primary() != notMeasured)
        rows.emplace_back(own.scores.metrics.front().title(),
                          std::format("{:.4f} for the file, {:.4f} in Headroom",
                                      exported.scores.primary(), own.scores.primary()));
    if (request.format == ModelFormat::Onnx && model.task != TaskKind::Semantic)
        rows.emplace_back("Threshold", std::format("{}", *request.threshold));
    rows.emplace_back("Time per image",
                      std::format("{:.0f} ms for the file, {:.0f} ms in Headroom, on the CPU",
                                  exported.seconds * 1000, own.seconds * 1000));
    rows.emplace_back("Size", formatBytes(size));
    if (canvas)
        rows.emplace_back("Input", std::format("{} x {} px", canvas->width, canvas->height));
    return rows;
}

ExportedModel exportModel(const ModelExportRequest& request, const Monitor& monitor)
{
    requireSound(request);
    ExportJob job{.source = ModelLookup().find(request.run, monitor),
                  .onnx = request.format == ModelFormat::Onnx,
                  .fp16 = request.fp16};

    if (request.raw)
        requireRawForm(job.source.description.task);

    ExportedModel result{request, job.source.description};
    const Path file = result.request.file = absolutePath(request.file);
    const CompanionFolder companion(result.companion());
    if (fs::exists(file) && fs::equivalent(file, job.source.file))
        throw badInput("this is the checkpoint that is being exported", file,
                       "choose another name");
    if (!request.replace && !companion.mayReplace(file))
        throw badInput("this file already exists, and is not an earlier Headroom export", file,
                       "choose another name, or allow the file to be overwritten (--replace)");

    const std::optional<RunFolder> run = runOf(job.source, request);
    const VerificationSet samples = request.images
                                        ? VerificationSet::of(*request.images, result.model)
                                        : VerificationSet::of(run, result.model.task, monitor);
    if (request.fp16 && !samples.hasObjects())
        throw badInput(
            "a half-precision export is verified by its score, which needs a run's labelled images",
            {},
            request.images ? "verify on the run's own images rather than on a folder (--images), "
                             "or turn off half precision (--fp16)"
                           : "turn off half precision (--fp16)");
    if (result.model.task == TaskKind::Semantic)
        result.request.threshold = 0; // Every pixel gets its best label.
    else if (!request.threshold)
        result.request.threshold = bestThresholdOf(job.source, run, request.resources, monitor);
    job.threshold = *result.request.threshold;
    if (request.raw)
        result.canvas = job.source.canvas = canvasFor(samples, result.model.view);

    createFolder(file.parent_path());
    const QTemporaryDir aside(pathToQString(file.parent_path() / ".export-XXXXXX"));
    if (!aside.isValid())
        throw badInput("cannot write into this folder", file.parent_path());
    job.file = toPath(aside.path()) / file.filename();
    result.verification = writeAndVerify(job, samples, request.resources, monitor);
    result.size = static_cast<Bytes>(fs::file_size(job.file));
    createFolder(result.companion());
    replaceFile(job.file, file);
    companion.write(result, modelCardOf(result, run), monitor);
    return result;
}

} // namespace headroom

#include "engine/commands/prediction/predict.h"

#include "engine/commands/prediction/quick_model.h"
#include "engine/formats/file_kinds.h"
#include "engine/formats/video.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/video_stream.h"
#include "engine/project/project.h"

#include <algorithm>
#include <format>

namespace headroom {
namespace {

PredictJob jobFor(const PredictRequest& request)
{
    return {request.model, {}, ScoreCutoff::at(request.selection.leastScore()), request.resources};
}

void predictImages(PredictionSession& session, const PredictRequest& request,
                   const std::vector<FrameResult>& images, const Monitor& monitor,
                   ResultFilter& filter)
{
    PredictJob job = jobFor(request);
    for (const FrameResult& image : images)
        job.images.push_back(absolutePath(image.file));
    session.predict(job, monitor, [&](std::size_t index, const DetectionsEvent& result) {
        const FrameResult& image = images.at(index);
        if (!result.problem.empty()) {
            if (images.size() == 1 || std::ranges::count(request.inputs, image.file) > 0)
                throw badInput(result.problem, image.file);
            monitor.notice(badInput(result.problem, image.file, "it was skipped").what());
            return;
        }
        if (const int pages = pagesOf(image.file); pages > 1)
            monitor.notice(
                badInput(std::format("this TIFF has {} pages, and only page 1 is used", pages),
                         image.file)
                    .what());
        filter.add({image.file, image.name, result.size, result.detections});
    });
}

void predictFrames(PredictionSession& session, const PredictRequest& request,
                   const FrameResult& video, const Monitor& monitor, ResultFilter& filter)
{
    const auto [rate, total] = [&video] {
        const VideoReader reader(video.file);
        return std::pair(reader.framesPerSecond(), reader.announcedFrames());
    }();
    PredictJob job = jobFor(request);
    job.video = {absolutePath(video.file), 0, programFolder()};
    const Monitor own{
        [&, total](const Progress& now) {
            monitor.progress({now.activity, now.done, std::max(total, now.done)});
        },
        [&](const std::string& message) { monitor.notice(toUtf8(video.name) + ": " + message); },
        monitor.stopRequested};
    session.predict(job, own, [&, rate](std::size_t index, const DetectionsEvent& result) {
        filter.add({video.file,
                    video.name,
                    result.size,
                    result.detections,
                    {},
                    static_cast<std::int64_t>(index),
                    result.timeInVideo,
                    rate});
    });
}

} // namespace

ModelSource modelNamedBy(PredictionSession& session, const Path& run, const Monitor& monitor)
{
    if (!Project::existsAt(run))
        return session.findModel(run, monitor);
    const QuickModel model =
        learnQuickModel(session, QuickLabels::of(Project::open(run).dataset()), monitor);
    monitor.notice(model.describe());
    return model.source;
}

std::vector<FrameResult> listImages(const std::vector<Path>& inputs, const Monitor& monitor)
{
    std::vector<FrameResult> images;
    for (const Path& input : inputs) {
        const std::size_t before = images.size();
        if (fs::is_directory(input)) {
            for (const Path& file : imagesBelow(input, monitor))
                images.push_back({file, file.lexically_relative(input)});
        } else {
            requireFile(input);
            images.push_back({input, input.filename()});
        }
        if (images.size() == before)
            throw badInput("there are no images in this folder", input);
    }

    std::map<Path, int> uses;
    for (const FrameResult& image : images)
        ++uses[image.name];
    for (FrameResult& image : images) {
        if (uses[image.name] > 1)
            image.name = absolutePath(image.file).relative_path();
    }
    return images;
}

void predictEach(PredictionSession& session, const PredictRequest& request, const Monitor& monitor,
                 const FrameReceiver& receive)
{
    if (const double threshold = request.selection.threshold;
        std::isnan(threshold) || threshold < 0 || threshold > 1)
        throw badInput(std::format("the threshold cannot be {}", threshold), {},
                       "give a number from 0 to 1");
    std::vector<FrameResult> images;
    std::vector<FrameResult> videos;
    for (FrameResult& input : listImages(request.inputs, monitor))
        (isVideo(input.file) ? videos : images).push_back(std::move(input));
    if (request.selection.tracks &&
        (videos.empty() || request.model.description.task == TaskKind::Semantic))
        throw badInput("tracking needs a video, and a model that finds single objects");

    ResultFilter filter(request.selection, receive);
    try {
        if (!images.empty())
            predictImages(session, request, images, monitor, filter);
        for (const FrameResult& video : videos)
            predictFrames(session, request, video, monitor, filter);
    } catch (const Error&) {
        filter.finish();
        throw;
    }
    filter.finish();
}

} // namespace headroom

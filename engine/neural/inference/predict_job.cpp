#include "engine/neural/inference/predict_job.h"

#include "engine/core/stopwatch.h"
#include "engine/imaging/video_stream.h"
#include "engine/loader/prefetcher.h"
#include "engine/neural/device/fault.h"
#include "engine/planning/planner.h"
#include "engine/system/process.h"

namespace headroom {
namespace {

/// A pass over more than this takes more of a card and is hardly faster.
constexpr std::int64_t amplePixels = std::int64_t{8} * 640 * 640;
constexpr std::int64_t mostInPass = 32;
/// What a card's allocator reserves, to the tensors that it holds.
constexpr double fragmentation = 1.5;

struct Input {
    InputImage frame;
    std::string problem; ///< Why there is no image.
    double seconds = 0;  ///< Of resizing.
    double timeInVideo = 0;

    bool isPastTheEnd() const { return frame.rgb.empty() && problem.empty(); }
};

class PredictionLoop {
public:
    PredictionLoop(const PredictJob& job, const Hardware& hardware, ModelCache& models,
                   const EventSink& sink)
        : m_job(job), m_hardware(hardware), m_models(models), m_sink(sink)
    {
        if (job.video)
            m_video.emplace(job.video->file, VideoReader::Seeking::Exact, job.video->programs);
    }

    void run(const std::function<bool()>& stopRequested)
    {
        while (!isDone() && !stopRequested()) {
            try {
                followFreeMemory();
                advance(stopRequested);
                continue;
            } catch (const std::exception& exception) {
                const Fault fault = faultOf(exception);
                if (fault != Fault::OutOfMemory && (fault != Fault::PerhapsMemory || m_batch == 1))
                    throw;
            }
            // Only out here is all gone that the exception and its unwinding held.
            stepDown();
        }
        if (const std::string damage = m_video && isDone() ? m_video->describeDamage() : "";
            !damage.empty())
            m_sink(NoticeEvent{damage});
    }

private:
    bool isDone() const { return m_next == m_end; }
    bool isCompleteFile() const { return m_job.model.format == ModelSource::Format::Onnx; }

    void followFreeMemory()
    {
        m_sinceLimit.restart();
        m_limit = limitWithin(m_hardware.supply(), m_job.resources.memory, m_device.isCard());
        m_hardware.setLimit(m_limit);
    }

    std::optional<VideoFrame> decode(std::int64_t index)
    {
        if (m_video)
            return m_video->frameAt(m_job.video.value().first + index);
        return VideoFrame{
            readImage(m_job.images[static_cast<std::size_t>(index)], m_model.mapping)};
    }

    Input read(std::int64_t index)
    try {
        const std::optional<VideoFrame> decoded = decode(index);
        if (!decoded)
            return {};
        const cv::Mat& rgb = decoded->rgb;
        const Stopwatch watch;
        // A complete file resizes for itself.
        return {.frame =
                    isCompleteFile() ? InputImage::whole(rgb) : InputImage::of(rgb, m_model.view),
                .seconds = watch.seconds(),
                .timeInVideo = decoded->seconds};
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::BadInput)
            throw;
        return {.problem = error.cause()};
    }

    /// Goes on until the job is done or stopped, or has a new batch.
    void advance(const std::function<bool()>& stopRequested)
    {
        if (!m_predictor)
            m_predictor.emplace(m_models.passFor(m_job.model, m_device.torchDevice()), m_model.view,
                                m_job.cutoff, [this] { m_sink(PulseEvent{}); });
        const int batch = m_batch;
        const int images = m_predictor->imagesFor(batch);
        // One thread keeps up with the CPU, and each further one holds a whole decoded image.
        const int threads = images > 1 && !m_video ? std::clamp(usableCores() / 2, 1, 8) : 1;
        Prefetcher<Input> reader(std::bind_front(&PredictionLoop::read, this), m_next, threads,
                                 m_readsAhead ? images + threads - 1 : 0, m_end);
        while (!isDone() && !stopRequested() && batch == m_batch) {
            if (m_sinceLimit.seconds() >= m_hardware.secondsBetweenPolls)
                followFreeMemory();
            std::vector<Input> inputs(
                static_cast<std::size_t>(std::min<std::int64_t>(images, m_end - m_next)));
            std::ranges::generate(inputs, [&reader] { return reader.take(); });
            if (std::erase_if(inputs, std::mem_fn(&Input::isPastTheEnd)) > 0)
                m_end = m_next + std::ssize(inputs);
            if (!inputs.empty())
                answer(inputs);
        }
    }

    void answer(const std::vector<Input>& inputs)
    {
        std::vector<InputImage> frames;
        for (const Input& input : inputs) {
            if (input.problem.empty())
                frames.push_back(input.frame);
        }
        const bool measures = m_mayGrow && !frames.empty();
        if (measures)
            m_device.takeTensorPeak();
        const Stopwatch watch;
        const Predictor::Found found = m_predictor->predict(frames, m_batch);
        const double seconds = watch.seconds() / static_cast<double>(inputs.size());

        for (auto own = found.begin(); const auto& [frame, problem, resizing, time] : inputs) {
            m_sink(problem.empty()
                       ? DetectionsEvent{frame.source, *own++, {}, resizing + seconds, time}
                       : DetectionsEvent{.problem = problem});
            ++m_next;
        }
        if (measures)
            growBatch(frames.front().source);
    }

    /// From what the first image took on its own, so that no profile has to be measured.
    void growBatch(Size first)
    {
        const InputView view = m_model.view;
        const std::int64_t largest = view.padded({view.side(), view.side()}).pixels();
        const Bytes held = m_device.tensorBytes();
        const double perInput = fragmentation *
                                static_cast<double>(m_device.takeTensorPeak() - held) *
                                static_cast<double>(largest) /
                                static_cast<double>(view.padded(view.inputFor(first)).pixels());
        m_hardware.release();
        const auto fitting = static_cast<std::int64_t>(
            static_cast<double>(m_limit.device - m_device.used()) / std::max(perInput, 1.0));
        m_batch = static_cast<int>(
            std::clamp<std::int64_t>(std::min(fitting, amplePixels / largest), 1, mostInPass));
        m_mayGrow = false;
    }

    void stepDown()
    {
        const std::string device = m_device.isCard() ? m_device.torchDevice().str() : "the CPU";
        if (!m_predictor || (m_batch == 1 && !m_readsAhead))
            throw Error(Error::Kind::OutOfMemory,
                        std::format("predicting with {} does not fit in {} on {}", m_model.name,
                                    formatBytes(m_limit.device), device),
                        {},
                        "close other programs to free memory (--memory raises the limit, and "
                        "--device chooses another device)");
        m_hardware.release();
        m_mayGrow = false;
        m_readsAhead = m_batch > 1;
        m_batch = std::max(m_batch / 2, 1);
        m_sink(RecoveryEvent{m_next + 1, "out of memory on " + device,
                             m_readsAhead ? std::format("tried again with a batch of {}", m_batch)
                                          : "tried again without reading ahead"});
    }

    const PredictJob& m_job;
    const Hardware& m_hardware;
    ModelCache& m_models;
    const EventSink& m_sink;
    Device& m_device = *m_hardware.devices.front();
    const ModelDescription& m_model = m_job.model.description;
    std::optional<Predictor> m_predictor;
    std::optional<VideoReader> m_video;

    /// That of a video shows only when it is reached.
    std::int64_t m_end =
        m_job.video ? std::numeric_limits<std::int64_t>::max() : std::ssize(m_job.images);
    std::int64_t m_next = 0; ///< The first image that has not been answered.
    int m_batch = 1;
    bool m_mayGrow = m_device.isCard() && !m_job.timed;
    bool m_readsAhead = !m_job.timed;
    Memory m_limit;
    Stopwatch m_sinceLimit;
};

} // namespace

void runPredictJob(const PredictJob& job, const Hardware& hardware, ModelCache& models,
                   const EventSink& sink, const std::function<bool()>& stopRequested)
{
    PredictionLoop(job, hardware, models, sink).run(stopRequested);
}

} // namespace headroom

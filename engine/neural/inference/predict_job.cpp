#include "engine/neural/inference/predict_job.h"

#include "engine/catalogue/catalogue.h"
#include "engine/core/stopwatch.h"
#include "engine/loader/prefetcher.h"
#include "engine/neural/boxes/candidates.h"
#include "engine/neural/device/fault.h"
#include "engine/neural/inference/predictor.h"
#include "engine/neural/weights/loading.h"
#include "engine/onnx/session.h"
#include "engine/planning/planner.h"
#include "engine/system/process.h"

namespace headroom {
namespace {

/// A pass over more than this takes more of a card and is hardly faster.
constexpr std::int64_t amplePixels = std::int64_t{8} * 640 * 640;
constexpr std::int64_t mostInPass = 32;
/// What a card's allocator reserves, to the tensors that it holds.
constexpr double fragmentation = 1.5;

Predictor::Pass ownPass(const PredictJob& job, const ModelDescription& description,
                        torch::Device device)
{
    const std::shared_ptr<Detector> detector = trainedNetwork(description, job.checkpoint).detector;
    // A card convolves channels-last faster only in half precision.
    if (!device.is_cpu())
        detector->setMemoryFormat(torch::MemoryFormat::Contiguous);
    detector->to(device);
    return [detector, pass = Predictor::passOf(*detector, job.canvas)](
               std::span<const InputImage> frames, ScoreCutoff cutoff) {
        return pass(frames, cutoff);
    };
}

Predictor::Pass completeFilePass(const PredictJob& job, InputView view)
{
    const ScoreCutoff cutoff = view.tile > 0 ? job.cutoff.forTiles() : job.cutoff;
    const auto session = std::make_shared<onnx::Session>(
        job.exported, job.asWritten ? std::nullopt : std::optional(cutoff));
    return [session](std::span<const InputImage> frames, ScoreCutoff /*cutoff*/) {
        Predictor::Found found;
        for (const InputImage& frame : frames)
            found.push_back(session->detect(frame.rgb));
        return found;
    };
}

Predictor::Pass rawFilePass(const PredictJob& job)
{
    const auto session = std::make_shared<onnx::Session>(job.exported);
    const auto detect = [session, postprocessOptions = session->postprocessOptions(),
                         canvas = *job.canvas](const Tensor& images, ScoreCutoff cutoff) {
        std::vector<cv::Mat> canvases;
        for (const Tensor& image : images.unbind())
            canvases.emplace_back(canvas.height, canvas.width, CV_8UC3, image.data_ptr());
        const auto tensorOf = [](const cv::Mat& batch) {
            return torch::from_blob(batch.data, {batch.size[0], batch.size[1], batch.size[2]});
        };
        const auto [scores, boxes] = session->candidates(canvases);
        return selectDetections({Candidates{tensorOf(scores), tensorOf(boxes)}}, postprocessOptions,
                                cutoff);
    };
    return Predictor::passOf(detect, job.canvas);
}

struct Input {
    InputImage frame;
    std::string problem; ///< Why there is no frame.
    double seconds = 0;  ///< Of resizing.
};

class PredictionLoop {
public:
    PredictionLoop(const PredictJob& job, const Hardware& hardware, const EventSink& sink)
        : m_job(job), m_hardware(hardware), m_sink(sink)
    {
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
    }

private:
    bool isDone() const { return m_next == std::ssize(m_job.images); }
    bool isCompleteFile() const { return !m_job.exported.empty() && !m_job.canvas; }

    void followFreeMemory()
    {
        m_sinceLimit.restart();
        m_limit = limitWithin(m_hardware.supply(), m_job.resources.memory, m_device.isCard());
        m_hardware.setLimit(m_limit);
    }

    Predictor::Pass loadPass() const
    {
        if (m_job.exported.empty())
            return ownPass(m_job, m_model, m_device.torchDevice());
        return isCompleteFile() ? completeFilePass(m_job, m_model.view) : rawFilePass(m_job);
    }

    Input read(std::int64_t index) const
    try {
        const cv::Mat rgb =
            readImage(m_job.images[static_cast<std::size_t>(index)], m_model.levels);
        const Stopwatch watch;
        // A complete file resizes for itself.
        return {.frame =
                    isCompleteFile() ? InputImage::whole(rgb) : InputImage::of(rgb, m_model.view),
                .seconds = watch.seconds()};
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::BadInput)
            throw;
        return {.problem = error.cause()};
    }

    /// Goes on until the job is done or stopped, or has a new batch.
    void advance(const std::function<bool()>& stopRequested)
    {
        if (!m_predictor)
            m_predictor.emplace(loadPass(), m_model.view, m_job.cutoff,
                                [this] { m_sink(PulseEvent{}); });
        const int batch = m_batch;
        const int images = m_predictor->imagesFor(batch);
        // One thread keeps up with the CPU, and each further one holds a whole decoded image.
        const int threads = images > 1 ? std::clamp(usableCores() / 2, 1, 8) : 1;
        const std::int64_t end = std::ssize(m_job.images);
        Prefetcher<Input> reader(std::bind_front(&PredictionLoop::read, this), m_next, threads,
                                 m_readsAhead ? images + threads - 1 : 0, end);
        while (!isDone() && !stopRequested() && batch == m_batch) {
            if (m_sinceLimit.seconds() >= m_hardware.secondsBetweenPolls)
                followFreeMemory();
            std::vector<Input> inputs(
                static_cast<std::size_t>(std::min<std::int64_t>(images, end - m_next)));
            std::ranges::generate(inputs, [&reader] { return reader.take(); });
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

        for (auto own = found.begin(); const auto& [frame, problem, resizing] : inputs) {
            m_sink(problem.empty() ? DetectionsEvent{frame.source, *own++, {}, resizing + seconds}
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
        const int side = view.tile > 0 ? view.tile : view.size;
        const std::int64_t largest = aligned({side, side}, inputAlignment).pixels();
        const Bytes held = m_device.tensorBytes();
        const double perInput =
            fragmentation * static_cast<double>(m_device.takeTensorPeak() - held) *
            static_cast<double>(largest) /
            static_cast<double>(aligned(view.inputFor(first), inputAlignment).pixels());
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
    const EventSink& m_sink;
    Device& m_device = *m_hardware.devices.front();
    ModelDescription m_model = m_job.model();
    std::optional<Predictor> m_predictor;

    std::int64_t m_next = 0; ///< The first image that has not been answered.
    int m_batch = 1;
    bool m_mayGrow = m_device.isCard() && !m_job.timed;
    bool m_readsAhead = !m_job.timed;
    Memory m_limit;
    Stopwatch m_sinceLimit;
};

} // namespace

void runPredictJob(const PredictJob& job, const Hardware& hardware, const EventSink& sink,
                   const std::function<bool()>& stopRequested)
{
    PredictionLoop(job, hardware, sink).run(stopRequested);
}

} // namespace headroom

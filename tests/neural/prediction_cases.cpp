#include "engine/jobs/card_fallback.h"
#include "engine/metrics/agreement.h"
#include "engine/neural/device/fault.h"
#include "engine/neural/inference/predict_job.h"
#include "engine/neural/inference/predictor.h"
#include "engine/neural/training/validation.h"
#include "engine/neural/weights/loading.h"
#include "engine/neural/weights/weights_file.h"
#include "tests/neural/cases.h"
#include "tests/neural/rig.h"
#include "tests/neural/simulated_card.h"

namespace headroom::test {
namespace {

using Found = Predictor::Found;

/// Finds whatever is white, and notes the size of each batch.
struct WhiteFinder {
    Found operator()(const Tensor& images, ScoreCutoff /*cutoff*/)
    {
        batches.push_back(images.sizes().vec());
        Found found;
        for (const Tensor& image : images.unbind()) {
            const Tensor white = (image.select(2, 0) == 255).nonzero().to(torch::kDouble);
            const auto corner = [](const Tensor& yx) {
                return Point{yx[1].item<double>(), yx[0].item<double>()};
            };
            found.emplace_back();
            if (white.numel() > 0)
                found.back().push_back(
                    {Box::spanning(corner(white.amin(0)), corner(white.amax(0) + 1)), 0, 0.9});
        }
        return found;
    }

    std::vector<std::vector<std::int64_t>> batches;
};

cv::Mat whiteOnBlack(Size size, cv::Rect white)
{
    cv::Mat rgb = cv::Mat::zeros(size.height, size.width, CV_8UC3);
    rgb(white) = cv::Scalar::all(255);
    return rgb;
}

void predictionsAreInSourcePixels()
{
    const auto network = [](const Tensor& images, ScoreCutoff /*cutoff*/) {
        expect(images.sizes() == torch::IntArrayRef{1, 64, 128, 3});
        return Found{
            {{{10, 20, 30, 10}, 0, 0.9}, {{90, 40, 30, 20}, 0, 0.8}, {{0, 55, 9, 9}, 0, 0.7}}};
    };
    const Found expected{{{{40, 80, 120, 40}, 0, 0.9}, {{360, 160, 40, 40}, 0, 0.8}}};
    const std::array frames{InputImage::of(cv::Mat::zeros(200, 400, CV_8UC3), {100})};
    expect(Predictor(Predictor::passOf(network), {100}, {}).predict(frames, 1) == expected);
}

void tilesGiveBoxesOfTheWholeImage()
{
    const std::array frames{InputImage::whole(whiteOnBlack({300, 200}, {70, 90, 150, 40}))};
    for (const auto& [batch, passes] : {std::pair(1, 12U), std::pair(5, 3U)}) {
        WhiteFinder finder;
        const Predictor predictor(Predictor::passOf(std::ref(finder)), {.tile = 100},
                                  ScoreCutoff::at(0.5));
        expect(predictor.predict(frames, batch) == Found{{{{70, 90, 150, 40}, 0, 0.9}}});
        expect(finder.batches.size() == passes);
    }
}

void onlyInputsOfOneSizeShareAPass()
{
    std::vector<InputImage> frames;
    Found expected;
    for (const Size size : {Size{64, 30}, Size{30, 64}, Size{64, 20}, Size{64, 32}}) {
        const int left = static_cast<int>(frames.size());
        frames.push_back(InputImage::whole(whiteOnBlack(size, {left, 0, 8, 8})));
        expected.push_back({{{static_cast<double>(left), 0, 8, 8}, 0, 0.9}});
    }
    WhiteFinder finder;
    expect(Predictor(Predictor::passOf(std::ref(finder)), {64}, {}).predict(frames, 2) == expected);
    expect(std::ranges::is_permutation(
        finder.batches,
        std::vector<std::vector<std::int64_t>>{{2, 32, 64, 3}, {1, 32, 64, 3}, {1, 64, 32, 3}}));
}

/// An untrained network with its checkpoint, and a job for some images.
struct Trial {
    Trial(int size, int images) : dataset(smallDataset(scratch, 0, images))
    {
        description = {"fcos-nano", dataset.classNames(), {size}};
        detector = buildNetwork(description);
        writeWeights(scratch / "weights", description, *detector, torch::kFloat);
        job.model = ModelSource::ofCheckpoint(scratch / "weights");
        for (const Image& image : dataset.images)
            job.images.push_back(image.file);
    }

    void receive(const Event& event)
    {
        if (const auto* result = std::get_if<DetectionsEvent>(&event))
            found.push_back(result->detections);
        else if (const auto* notice = std::get_if<NoticeEvent>(&event))
            notices += notice->message;
        passes += std::holds_alternative<PulseEvent>(event) ? 1 : 0;
        recoveries += std::holds_alternative<RecoveryEvent>(event) ? 1 : 0;
        afterEvent();
    }

    void run(const Hardware& hardware)
    {
        ModelCache models;
        runPredictJob(job, hardware, models, std::bind_front(&Trial::receive, this),
                      [] { return false; });
    }

    /// As the commands do for the device `auto`, with each worker in this process.
    void runWithFallback(const Hardware& machine, const std::function<bool()>& trainingWantsCard)
    {
        const auto onCard = [&machine](const PredictJob& own, const EventSink& sink,
                                       const std::function<bool()>& stop) {
            try {
                ModelCache models;
                runPredictJob(own, machine, models, sink, stop);
            } catch (const std::exception& exception) {
                throw errorFrom(exception);
            }
        };
        job.resources.device = DeviceId::cuda(0);
        job = predictWithCpuFallback(
                  job, onCard, std::bind_front(&Trial::receive, this), [] { return false; },
                  trainingWantsCard)
                  .value();
        expect(job.resources.device == DeviceId::cpu());
        job.resources.memory.reset(); // This process holds the other tests too.
        run(Hardware::open({DeviceId::cpu()}));
    }

    void expectWhatEachImageGivesAlone() const
    {
        expect(found.size() == dataset.images.size());
        const Predictor alone(Predictor::passOf(*detector), description.view, job.cutoff);
        Agreement agreement;
        for (std::size_t index = 0; index < found.size(); ++index) {
            const std::array frame{
                InputImage::of(readImage(dataset.images[index].file), description.view)};
            agreement.addImage(alone.predict(frame, 1).front(), found[index], 1, {0.01, 1e-5});
        }
        expect(agreement.holds(), std::format("{} of {}", agreement.differing, agreement.compared));
    }

    Scratch scratch;
    Dataset dataset;
    ModelDescription description;
    std::shared_ptr<Network> detector;
    PredictJob job{.cutoff = ScoreCutoff::forScoring()};

    std::function<void()> afterEvent = [] {};
    Found found;
    std::string notices;
    int passes = 0;
    int recoveries = 0;
};

/// The first boxes of each image become its labels, so that the score depends on all of them.
void labelAsFound(Trial& trial)
{
    trial.run(Hardware::open({DeviceId::cpu()}));
    for (std::size_t index = 0; Image& image : trial.dataset.images) {
        image.annotations.clear();
        for (const Detection& one : std::span(trial.found.at(index++)).subspan(2, 3))
            image.annotations.push_back(
                {trial.dataset.classes.at(static_cast<std::size_t>(one.label)).id, one.shape});
    }
}

double apOf(Trial& trial, const Plan& plan, ImageCache& cache, bool isInterrupted = false)
{
    SupervisorLink link([](const Event&) {}, [] { return Control(); });
    LostImages lost(trial.dataset, link);
    Validation validation(trial.dataset, trial.description, cache, link, lost, 0);
    while (!validation.isDone())
        validation.advance(*trial.detector, plan, [=] { return isInterrupted; });
    return validation.scores().metrics.primary();
}

void aValidationScoresTheSameUnderAnyPlan()
{
    Trial trial(96, 7);
    labelAsFound(trial);
    ImageCache cache;
    const double expected = apOf(trial, {}, cache);
    expect(expected > 0.05 && expected < 1, std::to_string(expected));

    const Plan quick{.loaderThreads = 2, .validationBatch = 3, .validationDepth = 4};
    cache.setLimit(gibibyte);
    expect(apOf(trial, quick, cache, true) == expected);
    fs::remove_all(trial.scratch / "images");
    expect(apOf(trial, quick, cache) == expected);
}

void aValidationWaitsForACardOnceABatch()
{
    Trial trial(96, 8);
    labelAsFound(trial);
    ImageCache cache;
    const double expected = apOf(trial, {}, cache);

    const SimulatedMachine machine;
    trial.detector->to(machine.card().torchDevice());
    const auto countsFor = [&](int batch) {
        machine.card().takeCounts();
        expectBelow(std::abs(apOf(trial, {.validationBatch = batch}, cache) - expected), 0.02);
        return machine.card().takeCounts();
    };
    const auto alone = countsFor(1);
    const auto together = countsFor(8);
    trial.detector.reset();
    expect(alone.syncs == 8 && together.syncs == 1 && 7 * together.launches < alone.launches,
           std::format("{} and {} syncs, {} and {} launches", alone.syncs, together.syncs,
                       alone.launches, together.launches));
}

void aJobTakesTheBatchThatItsBudgetHolds()
{
    const auto passesWithin = [](Bytes room) {
        Trial trial(320, 9);
        const SimulatedMachine machine;
        trial.job.resources.memory = SimulatedCard::context + room;
        trial.run(machine);
        expect(machine.peak() <= trial.job.resources.memory && trial.recoveries == 0);
        trial.expectWhatEachImageGivesAlone();
        return trial.passes;
    };
    expect(passesWithin(gibibyte) == 2);
    expect(passesWithin(40 * mebibyte) > 2);
}

void aJobRecoversWhenAnotherProgramTakesTheCard()
{
    Trial trial(640, 9);
    const SimulatedMachine machine(gibibyte);
    trial.afterEvent = [&] {
        if (trial.passes == 2)
            machine.card().setForeignBytes(gibibyte - SimulatedCard::context - 80 * mebibyte);
    };
    trial.run(machine);
    expect(trial.recoveries > 0);
    trial.expectWhatEachImageGivesAlone();
}

void theCpuTakesOverFromACardThatIsTooSmall()
{
    Trial trial(320, 2);
    const SimulatedMachine machine;
    trial.job.resources.memory = SimulatedCard::context + 12 * mebibyte;
    const Error error = errorOf([&] { trial.run(machine); }).value();
    expect(error.kind() == Error::Kind::OutOfMemory && contains(error.what(), "512 MiB on cuda:0"),
           error.what());

    trial.runWithFallback(machine, [] { return false; });
    expect(contains(trial.notices, "does not fit"), trial.notices);
    trial.expectWhatEachImageGivesAlone();
}

void theCpuTakesOverWhenATrainingWantsTheCard()
{
    Trial trial(96, 4);
    trial.runWithFallback(SimulatedMachine(), [&trial] { return !trial.found.empty(); });
    expect(contains(trial.notices, "a training run needs cuda:0") && trial.job.images.size() == 3);
    trial.expectWhatEachImageGivesAlone();
}

void theCpuDoesNotRepeatWhatIsNoFaultOfTheCard()
{
    Trial trial(96, 2);
    const SimulatedMachine machine;
    const auto messageOfRun = [&] {
        return errorOf([&] { trial.runWithFallback(machine, [] { return false; }); })
            .value()
            .cause();
    };
    trial.afterEvent = [] { throw failure("cannot draw"); };
    expect(messageOfRun() == "cannot draw");
    fs::remove(trial.job.model.file);
    expect(contains(messageOfRun(), "no such file") && trial.notices.empty());
}

void aModelIsLoadedAgainOnlyIfItsFileHasChanged()
{
    Trial trial(96, 1);
    const SimulatedMachine machine;
    ModelCache models;
    const auto uploadsOfLoading = [&] {
        machine.card().takeCounts();
        models.passFor(trial.job.model, machine.card().torchDevice());
        return machine.card().takeCounts().syncs;
    };
    expect(uploadsOfLoading() > 0);
    expect(uploadsOfLoading() == 0);
    fs::last_write_time(trial.job.model.file,
                        fs::file_time_type::clock::now() + std::chrono::hours(1));
    expect(uploadsOfLoading() > 0);
}

} // namespace

std::vector<Case> predictionCases()
{
    return {{"a model is loaded again only if its file has changed",
             aModelIsLoadedAgainOnlyIfItsFileHasChanged},
            {"predictions are in source pixels", predictionsAreInSourcePixels},
            {"tiles give boxes of the whole image", tilesGiveBoxesOfTheWholeImage},
            {"only inputs of one size share a pass", onlyInputsOfOneSizeShareAPass},
            {"a validation scores the same under any plan", aValidationScoresTheSameUnderAnyPlan},
            {"a validation waits for a card once a batch", aValidationWaitsForACardOnceABatch},
            {"a job takes the batch that its budget holds", aJobTakesTheBatchThatItsBudgetHolds},
            {"a job recovers when another program takes the card",
             aJobRecoversWhenAnotherProgramTakesTheCard},
            {"the CPU takes over from a card that is too small",
             theCpuTakesOverFromACardThatIsTooSmall},
            {"the CPU takes over when a training wants the card",
             theCpuTakesOverWhenATrainingWantsTheCard},
            {"the CPU does not repeat what is no fault of the card",
             theCpuDoesNotRepeatWhatIsNoFaultOfTheCard}};
}

} // namespace headroom::test

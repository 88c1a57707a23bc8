#include "engine/neural/job_runner.h"

#include "engine/core/overloaded.h"
#include "engine/imaging/image_memory.h"
#include "engine/loader/speed.h"
#include "engine/neural/device/fault.h"
#include "engine/neural/export/export_job.h"
#include "engine/neural/inference/predict_job.h"
#include "engine/neural/inference/promptable_segmenter.h"
#include "engine/neural/quick/learn_job.h"
#include "engine/neural/stepping/device_checks.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/training/train_job.h"
#include "engine/onnx/session.h"
#include "engine/planning/cards.h"
#include "engine/system/process.h"
#include "engine/text/text.h"

#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <opencv2/core/utility.hpp>
#include <torch/version.h>

namespace headroom {
namespace {

Hardware openHardware(const ProbeConfig& config, std::optional<Bytes> context = {})
{
    at::set_num_threads(config.threadsPerReplica());
    const auto freeBytes = [](int index) {
        const std::vector<Card> cards = listCards();
        return index < std::ssize(cards)
                   ? std::optional(cards[static_cast<std::size_t>(index)].free)
                   : std::nullopt;
    };
    return Hardware::open(config.devices, &imagePool(), {freeBytes, context});
}

Profile runProbeJob(ProbeJob job, const EventSink& sink)
{
    ProbeConfig& config = job.config;
    std::string remark;
    Hardware hardware;
    try {
        hardware = openHardware(config);
    } catch (const Error& error) {
        if (!job.allowsCpuFallback || error.kind() != Error::Kind::BadInput)
            throw;
        remark = std::format("The CPU is used: {}; {}.", error.cause(), error.advice());
        config.devices = {DeviceId::cpu()};
        hardware = openHardware(config);
    }

    // Windows would spill a pass that is too large into system memory, and so spoil its timing.
    if (hardware.devices.front()->isCard())
        hardware.setLimit(hardware.supply());

    // First, so that the code which it loads counts as part of the program.
    const LoaderSpeed speed = measureLoaderSpeed();
    const auto makeModel = [&] {
        sink(PulseEvent{}); // A card tries several modes.
        return buildProbeModel(config);
    };
    Profile profile = probe(config, makeModel, hardware);
    profile.remark = remark;
    profile.secondsPerDecodedPixel = speed.secondsPerDecodedPixel;
    profile.secondsPerPlacedPixel = speed.secondsPerPlacedPixel;
    return profile;
}

Hardware hardwareFor(DeviceId device, bool allowsCpuFallback, const EventSink& sink)
{
    try {
        return openHardware({.devices = {device}, .threads = usableCores()});
    } catch (const Error& error) {
        if (!allowsCpuFallback || error.kind() != Error::Kind::BadInput)
            throw;
        // A build without CUDA would say so for every suggestion.
        if (cudaVersion() != "none")
            sink(NoticeEvent{
                std::format("The CPU is used: {}; {}.", error.cause(), error.advice())});
        return openHardware({.threads = usableCores()});
    }
}

void runCheckJob(const Profile& profile, const EventSink& sink)
{
    const Hardware hardware = openHardware(profile.config, profile.context);
    sink(CheckEvent::of("memory cap", [&] { return checkCap(hardware); }));
    sink(CheckEvent::of("recovery", [&] { return checkRecovery(hardware, profile, 384); }));
    // A card whose fast formats are faulty has been given fp32 by the probe.
    if (profile.mode().precision == Precision::Fp32)
        sink(CheckEvent{"mixed precision", CheckEvent::Outcome::Skipped,
                        profile.config.devices.name() + " trains in fp32"});
    else
        sink(CheckEvent::of("mixed precision", [&] {
            return checkPrecision(hardware, profile.config, profile.mode().precision, 256, 20);
        }));
}

SystemEvent describeSystem()
{
    // A broken installation should show here rather than in the first step of a run.
    const Tensor ones = torch::ones({2, 8, 4, 4});
    if (torch::conv2d(ones, ones).sum().item<double>() != 4 * 8 * 4 * 4)
        throw failure("LibTorch computes a wrong result on this machine");

    const HostMemory memory = hostMemory();
    const std::string cpu =
        std::format("{}, {}", counted(static_cast<std::size_t>(usableCores()), "core"),
                    at::get_cpu_capability());
    SystemEvent system{{{"cpu", cpu, memory.total, memory.available}},
                       {{"libtorch", TORCH_VERSION},
                        {"cuda", cudaVersion()},
                        {"opencv", cv::getVersionString()},
                        {"onnxruntime", onnx::runtimeVersion()}}};
    for (int index = 0; const Card& card : listCards()) {
        system.devices.push_back({std::format("cuda:{}", index), card.name, card.total, card.free});
        system.versions["driver"] = card.driver;
        try {
            openCard(index++, {});
        } catch (const Error& error) {
            system.problems.emplace_back(error.what());
        }
    }
    return system;
}

} // namespace

struct JobRunner::Resident {
    DeviceId asked; ///< The hardware is the CPU if that was unusable.
    Hardware hardware;
    ModelCache models;
    PromptableSegmenter segmenter;
};

JobRunner::JobRunner()
{
    // Denormal numbers, which pretrained weights and Adam's state have, slow some CPUs manyfold.
    at::globalContext().setFlushDenormal(true);
    at::set_num_threads(usableCores());
    // The loader has threads of its own.
    cv::setNumThreads(0);
}

JobRunner::~JobRunner() = default;

JobRunner::Resident& JobRunner::residentOn(DeviceId device, bool allowsCpuFallback,
                                           const EventSink& sink)
{
    if (!m_resident || m_resident->asked != device) {
        m_resident.reset();
        m_resident =
            std::make_unique<Resident>(device, hardwareFor(device, allowsCpuFallback, sink));
    }
    return *m_resident;
}

void JobRunner::run(const Job& job, const EventSink& sink, const ControlSource& control)
{
    if (!std::holds_alternative<PredictJob>(job) && !std::holds_alternative<SegmentJob>(job) &&
        !std::holds_alternative<LearnJob>(job))
        m_resident.reset();

    const auto stopRequested = [&control] { return control().stop; };
    const auto onPredict = [&](const PredictJob& own) {
        Resident& resident = residentOn(own.resources.device.value(), own.allowsCpuFallback, sink);
        runPredictJob(own, resident.hardware, resident.models, sink, stopRequested);
    };
    const auto onSegment = [&](const SegmentJob& own) {
        Resident& resident = residentOn(own.resources.device.value(), own.allowsCpuFallback, sink);
        resident.segmenter.run(own, resident.hardware, sink, stopRequested);
    };
    const auto onLearn = [&](const LearnJob& own) {
        Resident& resident = residentOn(DeviceId::cpu(), false, sink);
        quick::runLearnJob(own, *resident.models.extractorFor(own.model.backbone, torch::kCPU),
                           *resident.hardware.host, sink, stopRequested);
    };
    const auto onTrain = [&](const TrainJob& train) {
        runTrainJob(train, openHardware(train.profile.config, train.profile.context), sink,
                    control);
    };
    try {
        std::visit(
            Overloaded{onTrain, onPredict, onSegment, onLearn,
                       [&](const ProbeJob& probe) { sink(ProfileEvent{runProbeJob(probe, sink)}); },
                       [&](const ExportJob& exporting) { runExportJob(exporting, sink); },
                       [&](const CheckJob& check) { runCheckJob(check.profile, sink); },
                       [&](const SystemJob&) { sink(describeSystem()); }},
            job);
    } catch (const std::exception& exception) {
        throw errorFrom(exception);
    }
}

} // namespace headroom

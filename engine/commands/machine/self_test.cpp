#include "engine/commands/machine/self_test.h"

#include "engine/commands/export/export_model.h"
#include "engine/commands/project/sample_project.h"
#include "engine/commands/training/profiles.h"
#include "engine/commands/training/training.h"
#include "engine/core/qt_strings.h"
#include "engine/jobs/worker_process.h"

#include <QTemporaryDir>

#include <format>

namespace headroom {
namespace {

constexpr int imageCount = 10;
constexpr const char* oddName = "Prüfung é 試験";

Settings briefSettings()
{
    Settings settings = sampleSettings();
    settings.steps = 3;
    return settings;
}

std::string train(const Path& project, const Path& run, const Monitor& monitor)
{
    std::string device;
    const EndEvent end =
        trainRun(project, run, briefSettings(), monitor, [&device](const Event& event) {
            if (const auto* start = std::get_if<StartEvent>(&event))
                device = start->device.name() + " in " + nameOf(start->precision);
        });
    monitor.advance({});
    if (end.status != RunStatus::Finished)
        throw failure(end.message);
    return std::format("{} steps on {}, with a peak memory of {} against a forecast of {}",
                       end.steps, device, formatBytes(end.peakMemory),
                       formatBytes(end.predictedPeak));
}

std::string exportFrom(const Path& run, const Monitor& monitor)
{
    const Agreement agreement =
        exportModel({run, run / "model.onnx"}, monitor).verification.agreement;
    return std::format("ONNX Runtime gives the same boxes, within {:.4f} px",
                       agreement.maxBoxError);
}

std::vector<CheckEvent> checksOfDevice(const Monitor& monitor)
{
    std::vector<CheckEvent> checks;
    const CheckEvent whole = CheckEvent::of("device", [&] {
        checks =
            askWorker<CheckEvent>(CheckJob{profileFor(briefSettings(), {Skeleton()}, monitor)});
        return std::string();
    });
    return whole.outcome == CheckEvent::Outcome::Passed ? checks : std::vector{whole};
}

} // namespace

std::vector<CheckEvent> runSelfTest(const Monitor& monitor)
{
    const QTemporaryDir scratch;
    if (!scratch.isValid())
        return {
            {"temporary folder", CheckEvent::Outcome::Failed, scratch.errorString().toStdString()}};
    const Path project = toPath(scratch.filePath(oddName));
    const Path run = project / pathFromUtf8(oddName);
    const Monitor quiet{.stopRequested = monitor.stopRequested};
    const auto reach = [&monitor](std::int64_t part) { monitor.advance({"Testing", part, 4}); };

    reach(0);
    std::vector checks{CheckEvent::of("non-ASCII path", [&] {
        createSampleProject(project, quiet, imageCount);
        return std::format("a project and its images were written to '{}'", oddName);
    })};
    reach(1);
    checks.push_back(CheckEvent::of("training", [&] { return train(project, run, quiet); }));
    reach(2);
    std::ranges::copy(checksOfDevice(quiet), std::back_inserter(checks));
    reach(3);
    checks.push_back(CheckEvent::of("export", [&] { return exportFrom(run, quiet); }));
    return checks;
}

} // namespace headroom

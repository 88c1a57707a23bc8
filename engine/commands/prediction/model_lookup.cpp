#include "engine/commands/prediction/model_lookup.h"

#include "engine/commands/runs/checkpoints.h"
#include "engine/commands/runs/weights.h"

namespace headroom {
namespace {

constexpr int readyMadeSize = 800;

Path readyMadeFile()
{
    return Hub::fromEnvironment().pathOf(readyMadeModel().pretrained->file);
}

/// The files among which `checkpointOf` chooses.
std::vector<Path> checkpointsAt(const Path& run)
{
    return RunFolder::isRun(run) ? RunFolder::at(run).checkpoints()
                                 : std::vector{absolutePath(run)};
}

} // namespace

ModelSource ModelLookup::find(const Path& run, const Monitor& monitor, const PixelMapping& mapping,
                              MergedClassNaming naming)
{
    const bool isReadyMade = run == readyMadeModel().name && !fs::exists(run);
    Stamps stamps;
    for (const Path& file : isReadyMade ? std::vector{readyMadeFile()} : checkpointsAt(run))
        stamps.emplace_back(file, stampOf(file));
    if (stamps.empty() || stamps != m_stamps) {
        m_file = isReadyMade ? downloadWeights(readyMadeModel(), monitor,
                                               "save it as " + toUtf8(readyMadeFile()) +
                                                   ", or train a run first")
                             : checkpointOf(run, monitor);
        m_stamps = std::move(stamps);
    }
    if (isReadyMade)
        return {ModelSource::Format::PublishedWeights, m_file,
                ModelDescription::ofPublished(readyMadeModel().name, readyMadeSize, mapping)};
    ModelSource source = ModelSource::ofCheckpoint(m_file);
    source.description.classes = currentClassNames(m_file, naming);
    return source;
}

} // namespace headroom

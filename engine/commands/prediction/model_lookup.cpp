#include "engine/commands/prediction/model_lookup.h"

#include "engine/commands/runs/checkpoints.h"
#include "engine/commands/runs/weights.h"

namespace headroom {
namespace {

constexpr int readyMadeSize = 800;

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
    if (run == readyMadeModel().name && !fs::exists(run))
        return {ModelSource::Format::PublishedWeights,
                findPublished(readyMadeModel().pretrained.value(), monitor, "or train a run first"),
                ModelDescription::ofPublished(readyMadeModel().name, readyMadeSize, mapping)};
    Stamps stamps;
    for (const Path& file : checkpointsAt(run))
        stamps.emplace_back(file, stampOf(file));
    if (stamps.empty() || stamps != m_stamps) {
        m_file = checkpointOf(run, monitor);
        m_stamps = std::move(stamps);
    }
    ModelSource source = ModelSource::ofCheckpoint(m_file);
    source.description.classes = currentClassNames(m_file, naming);
    return source;
}

Path ModelLookup::findPublished(const PublishedWeights& weights, const Monitor& monitor,
                                std::string_view otherwise)
{
    Path file = Hub::fromEnvironment().pathOf(weights.file);
    if (const auto checked = m_published.find(file);
        checked == m_published.end() || checked->second != stampOf(file)) {
        downloadWeights(weights, monitor,
                        "save it as " + toUtf8(file) + ", " + std::string(otherwise));
        m_published[file] = stampOf(file);
    }
    return file;
}

} // namespace headroom

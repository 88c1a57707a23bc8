#include "engine/project/run_folder.h"

#include "engine/core/file_lock.h"
#include "engine/core/json.h"
#include "engine/core/platform.h"
#include "engine/dataset/snapshot.h"
#include "engine/options/config_file.h"

#include <algorithm>
#include <format>
#include <fstream>

namespace headroom {
namespace {

constexpr int formatVersion = 1;
constexpr const char* manifestName = "run.json";
constexpr const char* configName = "config.yaml";
constexpr const char* adjustmentsName = "adjustments.json";
constexpr const char* snapshotName = "dataset.jsonl";
/// Marks a folder whose few files are ours to overwrite, should its creation be cut short.
constexpr const char* unfinishedName = "run.creating";

} // namespace

bool RunFolder::isRun(const Path& folder)
{
    std::error_code ignored;
    return fs::is_regular_file(folder / manifestName, ignored);
}

RunFolder::RunFolder(Path path, std::optional<Path> initialWeights)
    : m_path(std::move(path)), m_initialWeights(std::move(initialWeights))
{
}

void RunFolder::requireVacant(const Path& folder)
{
    if (isRun(folder))
        throw badInput("this folder holds a run already", folder,
                       "continue it with 'headroom resume', or choose another folder");
    if (!isVacant(folder) && !fs::exists(folder / unfinishedName))
        throw badInput("something is here already", folder,
                       "choose a new or empty folder for the run");
}

RunFolder RunFolder::create(const Path& folder, const Settings& settings, const Dataset& dataset,
                            const Path& project, const std::optional<Path>& initialWeights)
{
    requireVacant(folder);
    createFolder(folder);
    RunFolder run(fs::canonical(folder), initialWeights);
    std::ofstream(folder / unfinishedName).close();
    const std::optional<FileLock> lock = FileLock::acquire(run.supervisorLock());
    if (!lock || isRun(folder))
        throw badInput("another program has just started a run here", folder);

    writeSnapshot(run.path() / snapshotName, dataset, project);
    writeFile(folder / configName, toYaml(settings));
    const Json manifest{{"version", formatVersion},
                        {"project", project},
                        {"initial_weights", initialWeights ? Json(*initialWeights) : Json()}};
    writeFile(folder / manifestName, toText(manifest, 2) + '\n');
    removeFile(folder / unfinishedName);
    return run;
}

RunFolder RunFolder::open(const Path& folder)
{
    if (!isRun(folder))
        throw badInput("there is no Headroom run here", folder,
                       "give the folder that 'headroom train' wrote");
    const Path file = folder / manifestName;
    const Json manifest = readJson(file);
    return readingJson(file, [&] {
        requireKnownVersion(manifest.at("version").get<int>(), formatVersion, file);
        const Json& weights = manifest.at("initial_weights");
        return RunFolder(fs::canonical(folder),
                         weights.is_null() ? std::nullopt : std::optional(weights.get<Path>()));
    });
}

std::vector<Path> RunFolder::runsOf(const Path& project)
{
    std::vector<Path> runs;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(project / "runs", ignored)) {
        if (isRun(entry.path()))
            runs.push_back(entry.path());
    }
    std::ranges::sort(runs, {}, [&ignored](const Path& run) {
        return std::pair(fs::last_write_time(run / manifestName, ignored), run);
    });
    return runs;
}

Path RunFolder::nextRunOf(const Path& project)
{
    for (std::size_t number = runsOf(project).size() + 1;; ++number) {
        Path folder = project / "runs" / std::format("run-{}", number);
        if (!fs::exists(folder))
            return folder;
    }
}

std::vector<Path> RunFolder::files() const
{
    return {m_path / manifestName,    m_path / configName, m_path / snapshotName,
            m_path / adjustmentsName, planFile(),          eventsFile(),
            lastCheckpoint(),         bestCheckpoint()};
}

void RunFolder::discard() const
{
    std::error_code ignored;
    for (const Path& file : files())
        fs::remove(file, ignored);
    for (const Path& path : {stopRequest(), pauseRequest(), workerLock(), m_path})
        fs::remove(path, ignored);
}

void RunFolder::copyTo(const Path& folder, const Dataset& dataset, const Path& project) const
{
    createFolder(folder);
    for (const Path& file : files()) {
        if (fs::exists(file))
            fs::copy_file(file, folder / file.filename());
    }
    writeSnapshot(folder / snapshotName, dataset, project);
}

void RunFolder::relink(const Dataset& dataset, const Path& project) const
{
    writeSnapshot(m_path / snapshotName, dataset, project);
}

std::optional<Path> RunFolder::weights() const
{
    for (const Path& checkpoint : {bestCheckpoint(), lastCheckpoint()}) {
        if (fs::exists(checkpoint))
            return checkpoint;
    }
    return std::nullopt;
}

Settings RunFolder::settings() const
{
    return readConfig(m_path / configName);
}

Overrides RunFolder::adjustments() const
{
    const Path file = m_path / adjustmentsName;
    if (!fs::exists(file))
        return {};
    const Json json = readJson(file);
    return readingJson(file, [&] {
        requireKnownVersion(json.at("version").get<int>(), formatVersion, file);
        return json.at("settings").get<Overrides>();
    });
}

void RunFolder::addAdjustments(Overrides changes) const
{
    const std::optional<FileLock> lock =
        FileLock::acquire(m_path / "adjustments.lock", std::chrono::seconds(10));
    if (!lock)
        throw failure("another program is adjusting this run", m_path);
    changes.merge(adjustments());
    writeFile(m_path / adjustmentsName,
              toText({{"version", formatVersion}, {"settings", changes}}, 2) + '\n');
}

Dataset RunFolder::dataset() const
{
    return readSnapshot(m_path / snapshotName);
}

} // namespace headroom

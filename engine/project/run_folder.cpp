#include "engine/project/run_folder.h"

#include "engine/dataset/snapshot.h"
#include "engine/options/config_file.h"
#include "engine/system/file_lock.h"
#include "engine/system/platform.h"
#include "engine/text/json.h"
#include "engine/text/text.h"

#include <algorithm>
#include <format>
#include <fstream>

namespace headroom {
namespace {

constexpr int manifestVersion = 2;
constexpr int adjustmentsVersion = 1;
constexpr const char* manifestName = "run.json";
constexpr const char* configName = "config.yaml";
constexpr const char* adjustmentsName = "adjustments.json";
constexpr const char* snapshotName = "dataset.jsonl";
/// Marks a folder whose few files are ours to overwrite, should its creation be cut short.
constexpr const char* unfinishedName = "run.creating";

constexpr const char* remedyForTheRun =
    "restore the file from a backup; without it the run cannot be resumed, but its "
    "best.safetensors can still be used to predict or to start a new run";

/// Gives `remedy` to what `read` throws with no advice of its own.
auto withRemedy(const char* remedy, const auto& read)
try {
    return read();
} catch (const Error& error) {
    if (error.kind() != Error::Kind::BadInput || !error.advice().empty())
        throw;
    throw badInput(error.cause(), error.file(), remedy);
}

RunOrigin readOrigin(const Path& file)
{
    const Json manifest = readJson(file);
    return readingJson(file, [&] {
        requireKnownVersion(manifest.at("version").get<int>(), manifestVersion, file);
        const Json& weights = manifest.at("initial_weights");
        return RunOrigin{manifest.at("project").get<Path>(),
                         manifest.value("project_id", ""),
                         weights.is_null() ? std::nullopt : std::optional(weights.get<Path>()),
                         manifest.value("initial_classes", std::vector<std::string>()),
                         manifest.value("resolved", Overrides()),
                         manifest.value("model_reason", "")};
    });
}

} // namespace

bool RunFolder::isRun(const Path& folder)
{
    std::error_code ignored;
    // One that has lost its manifest is a damaged run, which still has its weights.
    return fs::is_regular_file(folder / manifestName, ignored) ||
           (fs::exists(folder / snapshotName, ignored) &&
            !RunFolder(folder, {}).checkpoints().empty());
}

RunFolder::RunFolder(Path path, RunOrigin origin)
    : m_path(std::move(path)), m_origin(std::move(origin))
{
}

void RunFolder::requireVacant(const Path& folder)
{
    if (isRun(folder))
        throw badInput("this folder holds a run already", folder,
                       "resume that run (headroom resume), or choose another folder");
    if (!isVacant(folder) && !fs::exists(folder / unfinishedName))
        throw badInput("this path already exists and is not an empty folder", folder,
                       "choose a new or empty folder for the run");
}

RunFolder RunFolder::create(const Path& folder, const Settings& settings, const Dataset& dataset,
                            const RunOrigin& origin)
{
    requireVacant(folder);
    createFolder(folder);
    RunFolder run(fs::canonical(folder), origin);
    std::ofstream(folder / unfinishedName).close();
    const std::optional<FileLock> lock = FileLock::acquire(run.supervisorLock());
    if (!lock || isRun(folder))
        throw badInput("another program has just started a run here", folder);

    writeSnapshot(run.path() / snapshotName, dataset, origin.project);
    writeFile(folder / configName, toYaml(settings));
    const Json manifest{
        {"version", manifestVersion},
        {"project", origin.project},
        {"project_id", origin.projectId},
        {"initial_weights", origin.initialWeights ? Json(*origin.initialWeights) : Json()},
        {"initial_classes", origin.initialClasses},
        {"resolved", origin.resolved},
        {"model_reason", origin.modelReason}};
    writeFile(folder / manifestName, toText(manifest, 2) + '\n');
    removeFile(folder / unfinishedName);
    return run;
}

RunFolder RunFolder::at(const Path& folder)
{
    if (!isRun(folder))
        throw badInput("there is no Headroom run here", folder,
                       "choose the folder that training created for the run (headroom train)");
    return {fs::canonical(folder), {}};
}

RunFolder RunFolder::open(const Path& folder)
{
    RunFolder run = at(folder);
    run.m_origin = withRemedy(remedyForTheRun, [&] { return readOrigin(folder / manifestName); });
    return run;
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

Path RunFolder::reserveNextRunOf(const Path& project)
{
    // What keeps it from being created is for the run to report.
    std::error_code error;
    fs::create_directory(project / "runs", error);
    for (std::size_t number = runsOf(project).size() + 1;; ++number) {
        Path folder = project / "runs" / std::format("run-{}", number);
        if (fs::create_directory(folder, error) || !fs::exists(folder, error))
            return folder;
    }
}

std::vector<Path> RunFolder::files() const
{
    // A last checkpoint is copied before the best, which is then at least as recent.
    return {m_path / manifestName,    m_path / configName, m_path / snapshotName,
            m_path / adjustmentsName, planFile(),          eventsFile(),
            lastCheckpoint(),         bestCheckpoint()};
}

void RunFolder::setPaused(bool paused) const
{
    if (paused)
        writeFile(pauseRequest(), {});
    else
        removeFile(pauseRequest());
}

void RunFolder::discard() const
{
    std::error_code ignored;
    for (const Path& file : files())
        fs::remove(file, ignored);
    for (const Path& path : {stopRequest(), pauseRequest(), workerLock(), m_path})
        fs::remove(path, ignored);
}

RunFolder RunFolder::copyTo(const Path& folder) const
{
    createFolder(folder);
    for (const Path& file : files()) {
        if (fs::exists(file))
            copyFile(file, folder / file.filename());
    }
    return at(folder);
}

void RunFolder::relink(const Dataset& dataset, const Path& project) const
{
    writeSnapshot(m_path / snapshotName, dataset, project);
}

std::vector<Path> RunFolder::checkpoints() const
{
    std::vector<Path> found{bestCheckpoint(), lastCheckpoint()};
    std::erase_if(found, [](const Path& file) { return !fs::exists(file); });
    return found;
}

Settings RunFolder::settings() const
{
    return withRemedy(remedyForTheRun, [file = m_path / configName] {
        const std::string text = readText(file);
        Settings settings = parseConfig(text, file);
        // Defaults would stand in for what is cut off. This key follows all that decide the result.
        if (!contains(text, "\ndevice:"))
            throw badInput("this file is truncated", file);
        return settings;
    });
}

Settings RunFolder::adjustedSettings(const Overrides& adjustments) const
{
    return adjusted(withOverrides(settings(), m_origin.resolved), adjustments);
}

Overrides RunFolder::adjustments() const
{
    const Path file = m_path / adjustmentsName;
    if (!fs::exists(file))
        return {};
    return withRemedy(
        "delete it, and the run continues with the settings that it started with", [&] {
            const Json json = readJson(file);
            return readingJson(file, [&] {
                requireKnownVersion(json.at("version").get<int>(), adjustmentsVersion, file);
                return json.at("settings").get<Overrides>();
            });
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
              toText({{"version", adjustmentsVersion}, {"settings", changes}}, 2) + '\n');
}

Dataset RunFolder::dataset() const
{
    return withRemedy(remedyForTheRun, [this] { return readSnapshot(m_path / snapshotName); });
}

std::vector<ObjectClass> RunFolder::classes() const
{
    return withRemedy(remedyForTheRun,
                      [this] { return readSnapshotClasses(m_path / snapshotName); });
}

} // namespace headroom

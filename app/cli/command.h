#pragma once

#include "app/cli/console.h"
#include "engine/commands/review/evaluate.h"
#include "engine/dataset/dataset.h"
#include "engine/dataset/problem.h"
#include "engine/metrics/scores.h"
#include "engine/options/option.h"
#include "engine/options/resources.h"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace headroom::cli {

enum class ExitStatus { Done = 0, Failed = 1, BadInput = 2, DoesNotFit = 3 };

/// A flag if its name starts with `--`, else a positional argument.
struct Parameter {
    /// A switch takes no value. `Many` is at least one, and `Repeated` is any number.
    enum class Count { Switch, Optional, One, Many, Repeated };

    std::string name;
    std::string help;
    Count count = Count::One;
    std::string valueName;
};

/// What was typed, by parameter name.
struct Arguments {
    std::map<std::string, std::vector<std::string>> values;
    Overrides settings;

    bool has(const std::string& name) const { return !values.at(name).empty(); }

    std::optional<std::string> text(const std::string& name) const
    {
        const std::vector<std::string>& given = values.at(name);
        return given.empty() ? std::nullopt : std::optional(given.back());
    }

    std::optional<Path> optionalPath(const std::string& name) const
    {
        return values.at(name).empty() ? std::nullopt : std::optional(path(name));
    }

    Path path(const std::string& name) const { return pathFromUtf8(values.at(name).back()); }
    std::vector<Path> paths(const std::string& name) const;
    Split split(const std::string& name) const;
    /// A whole number of at least `least`, if it was given.
    std::optional<int> integer(const std::string& name, int least) const;

    /// A size such as 4GiB, if it was given.
    std::optional<Bytes> bytes(const std::string& name) const;
    /// The value of `--threshold`, if it was given.
    std::optional<double> threshold() const;
};

struct Command {
    enum class Flags { None, AllSettings, SettingsThatKeepTheResult, AdjustableSettings };

    std::string name;
    std::string summary;
    std::vector<Parameter> parameters;
    std::function<ExitStatus(const Arguments&, Console&)> run;
    Flags flags = Flags::None;
};

std::string imagesAndBoxes(std::size_t images, std::size_t boxes);
Json problemsToJson(const std::vector<Problem>& problems);

/// `object` with a key for each metric.
Json withMetrics(Json object, const Metrics& metrics);

Parameter cardParameter();
Parameter configParameter();
/// The defaults, then the file that `configParameter` names, then the flags.
Settings settingsFrom(const Arguments& arguments);

/// For the commands that predict.
Parameter deviceParameter();
Parameter memoryParameter();
PredictionResources resourcesFrom(const Arguments& arguments);

/// For the commands that score a run.
Parameter splitParameter();
Parameter labelsParameter();
ScoringRequest scoringRequestFrom(const Arguments& arguments);
Json findingsToJson(const std::vector<Mistake>& mistakes, const SplitPredictions& predictions);

Command importCommand();
Command predictCommand();
Command segmentCommand();
std::vector<Command> datasetCommands();
std::vector<Command> editingCommands();
std::vector<Command> checkingCommands();
std::vector<Command> runCommands();
std::vector<Command> planningCommands();
std::vector<Command> trainingCommands();
std::vector<Command> predictionCommands();
std::vector<Command> exportCommands();
std::vector<Command> machineCommands();

} // namespace headroom::cli

#include "engine/options/config_file.h"

#include "engine/options/option.h"
#include "engine/text/text.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <format>
#include <set>

namespace headroom {
namespace {

constexpr int formatVersion = 2;

void assign(Settings& settings, const Option& option, const YAML::Node& value, const Path& folder)
{
    if (!value.IsScalar())
        throw badInput(std::format("the setting '{}' needs a single value", option.key), {},
                       "give " + option.accepted());
    option.set(settings, value.Scalar());
    if (option.acceptsFile && std::ranges::count(option.choices, option.get(settings)) == 0)
        option.set(settings, toUtf8(folder / pathFromUtf8(option.get(settings))));
}

Settings settingsFrom(const YAML::Node& root, const Path& file)
{
    if (!root.IsMap() && !root.IsNull())
        throw badInput("this is not a list of settings", file, "write one 'key: value' per line");
    if (root.IsMap() && root["version"])
        requireKnownVersion(root["version"].as<int>(), formatVersion, file);

    Settings settings;
    std::set<std::string> seen;
    for (const auto& pair : root) {
        if (pair.first.Scalar() == "version")
            continue;
        try {
            const Option& option = optionNamed(pair.first.Scalar());
            if (!seen.insert(option.key).second)
                throw badInput(std::format("the setting '{}' is given twice", option.key));
            assign(settings, option, pair.second, file.parent_path());
        } catch (const Error& error) {
            throw badInput(std::format("on line {}, {}", pair.first.Mark().line + 1, error.cause()),
                           file, error.advice());
        }
    }
    return settings;
}

} // namespace

Settings readConfig(const Path& file)
{
    return parseConfig(readText(file), file);
}

Settings parseConfig(const std::string& text, const Path& file)
{
    try {
        return settingsFrom(YAML::Load(text), file);
    } catch (const YAML::Exception& exception) {
        throw badInput(std::format("this is not valid YAML (line {}: {})", exception.mark.line + 1,
                                   exception.msg),
                       file);
    }
}

std::string toYaml(const Settings& settings)
{
    YAML::Emitter yaml;
    yaml << YAML::BeginMap << "version" << formatVersion;
    for (const Option& option : optionTable())
        yaml << option.key << option.get(settings);
    yaml << YAML::EndMap;
    return std::string(yaml.c_str()) + '\n';
}

} // namespace headroom

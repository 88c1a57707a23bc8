#include "app/cli/command.h"

#include "engine/options/config_file.h"

namespace headroom::cli {

Parameter configParameter()
{
    return {"--config", "A YAML file with the settings below as keys. Flags win.",
            Parameter::Count::Optional, "FILE"};
}

Settings settingsFrom(const Arguments& arguments)
{
    const std::optional<Path> config = arguments.optionalPath("--config");
    Settings settings = config ? readConfig(*config) : Settings();
    // Flags win, and the file's steps would otherwise beat this flag.
    if (arguments.settings.contains("epochs"))
        settings.steps.reset();
    return withOverrides(settings, arguments.settings);
}

} // namespace headroom::cli

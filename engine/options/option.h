#pragma once

#include "engine/options/settings.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace headroom {

/// One setting as the user meets it. Flags, `--help`, the YAML file, the form in the window and
/// the reference page are all made from these.
struct Option {
    using Field =
        std::variant<bool Settings::*, int Settings::*, double Settings::*, std::string Settings::*,
                     std::optional<int> Settings::*, std::optional<double> Settings::*,
                     std::optional<Bytes> Settings::*, std::optional<DeviceList> Settings::*,
                     std::optional<Precision> Settings::*, TaskKind Settings::*>;

    struct Range {
        double least = 0;
        double most = 0;
        bool orOff = false; ///< 0 is allowed too, and is spelled "off".
    };

    std::string key; ///< The flag without its dashes, and the YAML key.
    std::string label;
    std::string group;
    Field field;
    std::string help;
    Range range;
    std::string unit;
    std::vector<std::string> choices;
    std::string otherValues;  ///< In words, what it accepts besides the choices.
    bool acceptsFile = false; ///< A path will do as well as one of the choices.
    bool advanced = true;
    bool keepsResult = false; ///< Changes only how a step is carried out, so a resume may set it.
    bool adjustable = false;  ///< A live run can change it.

    /// The value as it would be typed.
    std::string get(const Settings& settings) const;
    /// Changes nothing and returns false unless `text` is valid.
    bool trySet(Settings& settings, std::string_view text) const;
    /// Throws, naming the setting and what it accepts, unless `text` is valid.
    void set(Settings& settings, std::string_view text) const;
    /// For example "a whole number from 1 to 1024, or auto".
    std::string accepted() const;
    bool isSwitch() const { return std::holds_alternative<bool Settings::*>(field); }
};

const std::vector<Option>& optionTable();

/// Forgives letter case and `_` for `-`. Throws for an unknown key, suggesting the nearest.
const Option& optionNamed(std::string_view key);

/// Values as they were typed, by key.
using Overrides = std::map<std::string, std::string>;

Settings withOverrides(Settings settings, const Overrides& overrides);

} // namespace headroom

#include "engine/options/option.h"

#include "engine/core/overloaded.h"
#include "engine/text/text.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace headroom {
namespace {

std::string spell(bool value)
{
    return value ? "on" : "off";
}

template <typename Value>
std::string spell(const Value& value)
{
    return std::format("{}", value);
}

/// Exactly, in the largest unit that allows it.
std::string spell(Bytes size)
{
    for (const auto& [unit, name] :
         {std::pair{gibibyte, "GiB"}, {mebibyte, "MiB"}, {1'000'000, "MB"}}) {
        if (size % unit == 0)
            return std::format("{}{}", size / unit, name);
    }
    return std::to_string(size);
}

std::string spell(const DeviceList& devices)
{
    return devices.name();
}

std::string spell(TaskKind task)
{
    return nameOf(task);
}

std::string spell(Precision precision)
{
    return nameOf(precision);
}

template <typename Number>
std::string spell(const std::optional<Number>& value)
{
    return value ? spell(*value) : "auto";
}

bool parse(const Option& /*option*/, std::string_view text, bool& value)
{
    const std::string word = caseFolded(text);
    value = word == "on" || word == "true" || word == "yes" || word == "1";
    return value || word == "off" || word == "false" || word == "no" || word == "0";
}

bool parse(const Option& option, std::string_view text, double& value)
{
    const std::optional<double> number = caseFolded(text) == "off" ? 0 : parseNumber(text);
    value = number.value_or(0);
    return number && ((value >= option.range.least && value <= option.range.most) ||
                      (option.range.orOff && value == 0));
}

bool parse(const Option& option, std::string_view text, int& value)
{
    // No separators: "1,000" and "1.000" are a thousand to some and one to others.
    const bool grouped = text.size() > 4 && text.find_last_of(".,") == text.size() - 4;
    double number = 0;
    if (grouped || !parse(option, text, number) || number != std::floor(number))
        return false;
    value = static_cast<int>(number);
    return true;
}

bool parse(const Option& /*option*/, std::string_view text, Bytes& value)
{
    value = parseBytes(text).value_or(0);
    return value > 0;
}

bool parse(const Option& option, std::string_view text, std::string& value)
{
    const bool isChoice = std::ranges::count(option.choices, caseFolded(text)) > 0;
    value = isChoice ? caseFolded(text) : std::string(text);
    return isChoice || (option.acceptsFile && !text.empty());
}

bool parse(const Option& /*option*/, std::string_view text, DeviceList& value)
{
    value = DeviceList::named(caseFolded(text)).value_or(DeviceList());
    return !value.empty();
}

bool parse(const Option& /*option*/, std::string_view text, TaskKind& value)
{
    const std::optional<TaskKind> named = taskNamed(caseFolded(text));
    value = named.value_or(value);
    return named.has_value();
}

bool parse(const Option& /*option*/, std::string_view text, Precision& value)
{
    const std::optional<Precision> named = precisionNamed(caseFolded(text));
    value = named.value_or(value);
    return named.has_value();
}

template <typename Number>
bool parse(const Option& option, std::string_view text, std::optional<Number>& value)
{
    value.reset();
    return caseFolded(text) == "auto" || parse(option, text, value.emplace());
}

} // namespace

std::string Option::get(const Settings& settings) const
{
    const std::string text =
        std::visit([&](auto member) { return spell(settings.*member); }, field);
    return range.orOff && text == "0" ? "off" : text;
}

bool Option::trySet(Settings& settings, std::string_view text) const
{
    return std::visit(
        [&](auto member) {
            auto value = settings.*member;
            const bool valid = parse(*this, trimmed(text), value);
            if (valid)
                settings.*member = value;
            return valid;
        },
        field);
}

void Option::set(Settings& settings, std::string_view text) const
{
    if (!trySet(settings, text))
        throw badInput(std::format("the setting '{}' cannot be '{}'", key, text), {},
                       "give " + accepted());
}

std::string Option::accepted() const
{
    const std::string whole =
        std::format("a whole number from {:.0f} to {:.0f}", range.least, range.most);
    const std::string real = std::format("a number from {} to {}", range.least, range.most);
    return std::visit(Overloaded{
                          [](bool Settings::*) { return std::string("on or off"); },
                          [&](int Settings::*) { return whole + (range.orOff ? ", or off" : ""); },
                          [&](double Settings::*) { return std::string(real); },
                          [&](std::optional<int> Settings::*) { return whole + ", or auto"; },
                          [&](std::optional<double> Settings::*) { return real + ", or auto"; },
                          [](std::optional<Bytes> Settings::*) {
                              return std::string("a size such as 2GiB or 1500MB, or auto");
                          },
                          [this](auto /*withChoices*/) {
                              return "one of " + join(choices, ", ") +
                                     (acceptsFile ? ", or a file" : "") +
                                     (otherValues.empty() ? "" : ", or " + otherValues);
                          },
                      },
                      field);
}

const Option& optionNamed(std::string_view key)
{
    std::string wanted = caseFolded(trimmed(key));
    std::ranges::replace(wanted, '_', '-');
    const Option& nearest = *std::ranges::min_element(
        optionTable(), {}, [&](const Option& option) { return editDistance(wanted, option.key); });
    if (nearest.key == wanted)
        return nearest;
    throw badInput(std::format("there is no setting named '{}'", key), {},
                   editDistance(wanted, nearest.key) <= 2
                       ? std::format("the closest match is '{}'", nearest.key)
                       : "check its spelling against the list of settings (headroom train --help)");
}

Settings withOverrides(Settings settings, const Overrides& overrides)
{
    for (const auto& [key, text] : overrides)
        optionNamed(key).set(settings, text);
    return settings;
}

} // namespace headroom

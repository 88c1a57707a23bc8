#include "app/cli/command.h"
#include "engine/core/version.h"

#include <QCoreApplication>

#include <CLI/CLI.hpp>

#include <format>
#include <list>

namespace {

using namespace headroom;
using namespace headroom::cli;

/// A command with the parser that fills in its arguments.
struct Binding {
    Command command;
    CLI::App* parser = nullptr;
    Arguments arguments;
};

void addParameter(Binding& binding, const Parameter& parameter)
{
    std::vector<std::string>& values = binding.arguments.values[parameter.name];
    if (parameter.count == Parameter::Count::Switch) {
        binding.parser->add_flag_callback(
            parameter.name, [&values] { values = {"on"}; }, parameter.help);
        return;
    }
    CLI::Option* option =
        parameter.count == Parameter::Count::Many || parameter.count == Parameter::Count::Repeated
            ? binding.parser->add_option(parameter.name, values, parameter.help)
            : binding.parser->add_option_function<std::string>(
                  parameter.name, [&values](const std::string& value) { values = {value}; },
                  parameter.help);
    option->check(
        [](const std::string& value) { return value.empty() ? "the value is empty" : ""; });
    option
        ->required(parameter.count == Parameter::Count::One ||
                   parameter.count == Parameter::Count::Many)
        ->type_name(parameter.valueName);
}

void addSetting(Binding& binding, const Option& setting)
{
    const auto store = [&binding, &setting](const std::string& value) {
        binding.arguments.settings[setting.key] = value;
    };
    std::string help = std::format("{} Takes {}.", setting.help, setting.accepted());
    if (binding.command.flags == Command::Flags::AllSettings)
        help += std::format(" Default: {}.", setting.get(Settings()));
    binding.parser->add_option_function<std::string>("--" + setting.key, store, help)
        ->type_name("VALUE")
        ->group(setting.group)
        ->take_last();
}

void bind(Binding& binding, CLI::App& program, Console& console)
{
    const Command& command = binding.command;
    binding.parser = program.add_subcommand(command.name, command.summary);
    binding.parser->add_flag("--json", console.wantsJson(), "Print the result as JSON.");
    for (const Parameter& parameter : command.parameters)
        addParameter(binding, parameter);
    for (const Option& setting : optionTable()) {
        if (command.flags == Command::Flags::AllSettings ||
            (command.flags == Command::Flags::SettingsThatKeepTheResult && setting.keepsResult) ||
            (command.flags == Command::Flags::AdjustableSettings && setting.adjustable))
            addSetting(binding, setting);
    }
}

Error usageError(const CLI::App& program, const CLI::ParseError& error)
{
    const std::vector<CLI::App*> chosen = program.get_subcommands();
    if (!chosen.empty())
        return badInput(error.what(), {},
                        std::format("see 'headroom {} --help'", chosen[0]->get_name()));
    const std::vector<std::string> unknown = program.remaining();
    return badInput(unknown.empty() ? "a command is needed"
                                    : std::format("there is no command '{}'", unknown.front()),
                    {}, "see 'headroom --help'");
}

ExitStatus runProgram(int argc, char** argv, Console& console)
{
    CLI::App program("Headroom labels images, and trains and runs vision models.", "headroom");
    program.set_version_flag("--version", productVersion());
    program.add_flag("--json", console.wantsJson(), "Print the result as JSON.");
    program.require_subcommand(1);

    std::list<Binding> bindings;
    for (const auto commands :
         {datasetCommands, editingCommands, checkingCommands, planningCommands, trainingCommands,
          predictionCommands, exportCommands, runCommands, machineCommands}) {
        for (const Command& command : commands())
            bind(bindings.emplace_back(command), program, console);
    }

    try {
        program.parse(argc, argv);
    } catch (const CLI::Success& request) {
        program.exit(request);
        return ExitStatus::Done;
    } catch (const CLI::ParseError& error) {
        console.wantsJson() = std::count(argv, argv + argc, std::string_view("--json")) > 0;
        throw usageError(program, error);
    }
    const Binding& chosen =
        *std::ranges::find(bindings, program.get_subcommands()[0], &Binding::parser);
    return chosen.command.run(chosen.arguments, console);
}

} // namespace

int main(int argc, char* argv[])
{
#ifndef Q_OS_WIN
    // All text here is UTF-8, and under any other locale Qt would say so on standard error.
    qputenv("LC_ALL", "C.UTF-8");
#endif
    // Qt gets no arguments, since it would take out those that it believes to be its own.
    int qtArgumentCount = 1;
    const QCoreApplication application(qtArgumentCount, argv);
    Console console;
    try {
        return static_cast<int>(runProgram(argc, argv, console));
    } catch (const std::exception& exception) {
        const Error error = Error::from(exception);
        console.printError(error.what());
        if (error.kind() == Error::Kind::OutOfMemory)
            return static_cast<int>(ExitStatus::DoesNotFit);
        return static_cast<int>(error.kind() == Error::Kind::BadInput ? ExitStatus::BadInput
                                                                      : ExitStatus::Failed);
    }
}

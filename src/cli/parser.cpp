#include "cli/parser.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "support/errors.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

/// Throws InputError with a suggestion if the command is missing or an argument was not parsed. Moves the
/// `--benchmark_` arguments of `bench` to `benchmark_flags`.
void reject_unparsed_arguments(const CLI::App& app, std::vector<std::string>& benchmark_flags) {
  const std::vector<CLI::App*> selected = app.get_subcommands();
  std::vector<std::string> unparsed;
  for (const std::string& argument : app.remaining(true)) {
    const bool is_benchmark_flag =
        argument.starts_with("--benchmark_") && !selected.empty() && selected[0]->get_name() == "bench";
    (is_benchmark_flag ? benchmark_flags : unparsed).push_back(argument);
  }
  std::vector<std::string> names;
  if (selected.empty()) {
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  } else if (unparsed.empty()) {
    return;
  } else {
    for (const CLI::Option* option : selected[0]->get_options(&CLI::Option::nonpositional))
      names.push_back(option->get_name());
  }
  const std::string argument = unparsed.empty() ? "" : unparsed[0];
  const std::string suggestion = suggest(argument, std::vector<std::string_view>(names.begin(), names.end()));
  if (unparsed.empty()) throw InputError("a command is needed; " + suggestion);
  throw InputError(
      fmt::format("unknown {} {}: {}", selected.empty() ? "command" : "option", quote_text(argument), suggestion));
}

}  // namespace

void Subcommand::add_operands(const char* name, const char* help, std::vector<std::string>& arguments,
                              bool is_required) {
  app_->add_option(name, arguments, help)->required(is_required)->type_name("");
}

void Subcommand::add_option(const char* name, const char* type, const char* help,
                            const std::function<void(const std::string&)>& read) {
  const auto read_all = [name, read](const CLI::results_t& texts) {
    try {
      for (const std::string& text : texts) {
        if (text.empty()) throw InputError("the value is empty");
        read(text);
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", name, error.what()));
    }
    return true;
  };
  app_->add_option(name, read_all, help)->type_name(type)->take_all();
}

void Subcommand::add_flag(const char* name, const char* help, const std::function<void()>& on_set) {
  app_->add_flag_callback(name, on_set, help);
}

void Subcommand::set_mutually_exclusive(const char* first, const char* second) {
  app_->get_option(first)->excludes(second);
}

ArgumentParser::ArgumentParser(const char* description, const char* footer)
    : app_(std::make_unique<CLI::App>(description, "gemmfuzz")) {
  app_->set_version_flag("--version", "gemmfuzz " GEMMFUZZ_VERSION);
  app_->footer(footer);
  app_->allow_extras()->require_subcommand(0, 1);
}

ArgumentParser::~ArgumentParser() = default;

Subcommand ArgumentParser::add_command(const char* name, const char* help, const char* example,
                                       std::function<void()> on_selected) {
  CLI::App* const command = app_->add_subcommand(name, help);
  command->footer(fmt::format("Example:\n  gemmfuzz {} {}", name, example));
  command->callback(std::move(on_selected));
  return Subcommand(*command);
}

bool ArgumentParser::parse(int argc, char** argv, std::vector<std::string>& benchmark_flags) {
  try {
    app_->parse(argc, argv);
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; --help shows the usage", escape_control_characters(error.what())));
  }
  reject_unparsed_arguments(*app_, benchmark_flags);
  return true;
}

}  // namespace gemmfuzz

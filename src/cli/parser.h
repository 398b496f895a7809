// The only use of CLI11, which is slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming): the library's name.
class App;
}

namespace gemmfuzz {

/// Declares the operands and options of one command.
class Subcommand {
 public:
  explicit Subcommand(CLI::App& app) : app_(&app) {}

  void add_operands(const char* name, const char* help, std::vector<std::string>& arguments, bool is_required);
  /// `read` is called with the value of each occurrence of the option. It may throw InputError.
  void add_option(const char* name, const char* type, const char* help,
                  const std::function<void(const std::string&)>& read);
  void add_flag(const char* name, const char* help, const std::function<void()>& on_set);
  void set_mutually_exclusive(const char* first, const char* second);

 private:
  CLI::App* app_;
};

class ArgumentParser {
 public:
  ArgumentParser(const char* description, const char* footer);
  ArgumentParser(const ArgumentParser&) = delete;
  ArgumentParser& operator=(const ArgumentParser&) = delete;
  ~ArgumentParser();

  Subcommand add_command(const char* name, const char* help, const char* example, std::function<void()> on_selected);

  /// Returns false for `--help` and `--version`. `benchmark_flags` receives the Google Benchmark flags of `bench`.
  /// Throws InputError, whose message suggests a correction.
  bool parse(int argc, char** argv, std::vector<std::string>& benchmark_flags);

 private:
  std::unique_ptr<CLI::App> app_;
};

}  // namespace gemmfuzz

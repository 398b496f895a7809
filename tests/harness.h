#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "executor/json.h"
#include "model/case_line.h"

namespace gemmfuzz {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

inline Call parse_call_line(std::string_view line) { return parse_case(line).front(); }

/// The message of what `action` throws; empty if it returns.
std::string get_exception_message(const std::function<void()>& action);

struct ProcessResult {
  int status = 0;  ///< 128 and the signal, if one ended it.
  std::string out, err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
  /// One text member of each object in a list of the JSON.
  [[nodiscard]] std::vector<std::string> each(const char* list, const char* member) const;
};

/// Runs programs as a user would, in a directory of its own.
class CliTest : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// Starts a shell command without waiting. The shell is replaced by its last command if that starts with `exec`.
  pid_t start(const std::string& command);
  ProcessResult finish(pid_t process);
  ProcessResult shell(const std::string& command) { return finish(start(command)); }
  ProcessResult gemmfuzz(const std::string& arguments) { return shell(program() + arguments); }
  /// On Netlib's BLAS, which has no bugs of its own to get in the way.
  ProcessResult on_netlib(const std::string& arguments) { return gemmfuzz(arguments + netlib()); }

  static std::string program() { return "exec '" GEMMFUZZ_PROGRAM "' "; }
  static std::string netlib() { return " --target cblas --library " REFERENCE_BLAS " "; }
  /// Makes the faulty BLAS with these bugs, and returns its path.
  static std::string faulty_blas(const std::string& bugs);
  static void write(const fs::path& path, std::string_view text);
  static std::string read(const fs::path& path);
  /// Returns false if the condition does not come to hold within half a minute.
  static bool wait_until(const std::function<bool()>& condition);

 private:
  fs::path directory_;
};

}  // namespace gemmfuzz

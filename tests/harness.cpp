#include "harness.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <thread>

#include "support/clock.h"
#include "support/files.h"
#include "support/integer_math.h"

namespace gemmfuzz {

std::string get_exception_message(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::vector<std::string> ProcessResult::each(const char* list, const char* member) const {
  std::vector<std::string> values;
  const Json whole = json();
  for (const Json& item : whole.at(list)) values.push_back(item.at(member));
  return values;
}

void CliTest::SetUp() {
  std::string name = fs::temp_directory_path() / "gemmfuzz-test-XXXXXX";
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  directory_ = name;
  fs::current_path(directory_);
}

void CliTest::TearDown() {
  fs::current_path(directory_.parent_path());
  fs::remove_all(directory_);
}

pid_t CliTest::start(const std::string& command) {
  std::array<std::string, 3> words = {
      "bash", "-c", fmt::format("exec >{0}/.out.$$ 2>{0}/.err.$$; {1}", directory_.string(), command)};
  std::array<char*, 4> arguments = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t process = 0;
  EXPECT_EQ(posix_spawnp(&process, "bash", nullptr, nullptr, arguments.data(), environ), 0);
  return process;
}

ProcessResult CliTest::finish(pid_t process) {
  int status = 0;
  waitpid(process, &status, 0);
  const auto stream = [&](const char* name) {
    const fs::path path = directory_ / fmt::format(".{}.{}", name, process);
    return fs::exists(path) ? read(path) : "";
  };
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), stream("out"), stream("err")};
}

std::string CliTest::faulty_blas(const std::string& bugs) {
  const fs::path path = fs::absolute("lib" + bugs + ".so");
  fs::copy_file(FAULTY_BLAS, path, fs::copy_options::overwrite_existing);
  return path;
}

void CliTest::write(const fs::path& path, std::string_view text) { write_file(path, text); }

std::string CliTest::read(const fs::path& path) { return read_file(path, kGiB); }

bool CliTest::wait_until(const std::function<bool()>& condition) {
  for (const double deadline = now() + 30; now() < deadline;
       std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    if (condition()) return true;
  }
  return false;
}

}  // namespace gemmfuzz

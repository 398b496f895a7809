#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace gemmfuzz {

namespace fs = std::filesystem;

/// Throws InputError.
std::ifstream open_to_read(const fs::path& path);

/// Throws InputError if the file cannot be read or is larger than `limit` bytes.
std::string read_file(const fs::path& path, std::int64_t limit);

/// Like `read_file`, but also throws InputError if the file is UTF-16 or binary.
std::string read_text_file(const fs::path& path, std::int64_t limit);

/// Replaces `path` atomically, even if the process or machine crashes, and creates missing parent directories.
/// Throws EnvironmentError.
void write_file(const fs::path& path, std::string_view contents);

/// Throws InputError unless `directory` is writable or can be created, so that a run fails before it has results.
void require_writable_directory(const fs::path& directory);

/// A new directory that the destructor removes recursively.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();
  [[nodiscard]] fs::path path() const { return path_; }

 private:
  std::string path_;
};

/// Returns the path of a bundled file or directory, such as "corpus", relative to the installed or built program.
/// Throws EnvironmentError if it is missing or empty.
fs::path get_bundled_path(std::string_view name);

}  // namespace gemmfuzz

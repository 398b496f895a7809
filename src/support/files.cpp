#include "support/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <array>
#include <cstdlib>

#include "support/errors.h"
#include "support/file_descriptor.h"
#include "support/units.h"

namespace gemmfuzz {

std::ifstream open_to_read(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || fs::is_directory(path)) {
    throw InputError(
        fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(file ? EISDIR : errno)));
  }
  return file;
}

std::string read_file(const fs::path& path, std::int64_t limit) {
  std::ifstream file = open_to_read(path);
  std::string contents;
  for (std::array<char, 1 << 14> buffer{}; file && std::ssize(contents) <= limit;) {
    file.read(buffer.data(), buffer.size());
    contents.append(buffer.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (std::ssize(contents) > limit)
    throw InputError(fmt::format("{} is larger than {}", path.string(), describe_bytes(limit)));
  return contents;
}

std::string read_text_file(const fs::path& path, std::int64_t limit) {
  std::string text = read_file(path, limit);
  if (text.contains('\0'))
    throw InputError(path.string() + " holds NUL bytes: it is UTF-16 or binary; save it as UTF-8");
  return text;
}

void write_file(const fs::path& path, std::string_view contents) {
  std::string temporary;
  try {
    const fs::path directory = fs::absolute(path).parent_path();
    fs::create_directories(directory);
    // The name is unique, since runs on several machines may share the directory.
    std::string name = directory / ("." + path.filename().string() + ".XXXXXX");
    const FileDescriptor file(checked(mkostemp(name.data(), O_CLOEXEC), "create"));
    temporary = name;
    const mode_t mask = umask(0);
    umask(mask);
    checked(fchmod(file.number(), DEFFILEMODE & ~mask), "chmod");
    while (!contents.empty())
      contents.remove_prefix(
          static_cast<std::size_t>(checked(write(file.number(), contents.data(), contents.size()), "write")));
    checked(fsync(file.number()), "sync");
    fs::rename(temporary, path);
  } catch (const std::system_error& error) {
    if (!temporary.empty()) unlink(temporary.c_str());
    throw EnvironmentError(fmt::format("cannot write {}: {}", path.string(), error.code().message()));
  }
}

void require_writable_directory(const fs::path& directory) {
  fs::path nearest = fs::absolute(directory);
  while (access(nearest.c_str(), F_OK) != 0) nearest = nearest.parent_path();
  if (!fs::is_directory(nearest) || access(nearest.c_str(), W_OK | X_OK) != 0) {
    throw InputError(fmt::format("cannot write to {}: {} is not a writable directory; choose another",
                                 directory.string(), nearest.string()));
  }
}

TemporaryDirectory::TemporaryDirectory() : path_(fs::temp_directory_path() / "gemmfuzz-XXXXXX") {
  checked(mkdtemp(path_.data()) == nullptr ? -1 : 0, "creating a temporary directory");
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path get_bundled_path(std::string_view name) {
  const fs::path program_directory = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = program_directory.parent_path() / "share" / "gemmfuzz" / name;
  for (const fs::path& path : {program_directory / "share" / name, installed}) {
    if (fs::exists(path) && !fs::is_empty(path)) return path;
  }
  throw EnvironmentError(
      fmt::format("the bundled {} is missing or empty. Install gemmfuzz again, and keep bin/ and share/ together",
                  installed.string()));
}

}  // namespace gemmfuzz

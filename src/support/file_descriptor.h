#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace gemmfuzz {

/// Throws std::system_error if a system call returned -1.
template <typename Result>
Result checked(Result result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

/// Owns a file descriptor.
class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// Opens or creates `path` for writing, with the additional `flags`. An empty `path` gives descriptor -1.
inline FileDescriptor open_optional_file(const std::string& path, int flags = 0) {
  if (path.empty()) return FileDescriptor();
  return FileDescriptor(checked(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, DEFFILEMODE), path.c_str()));
}

}  // namespace gemmfuzz

#pragma once

#include <sys/mman.h>

#include <type_traits>

#include "support/file_descriptor.h"

namespace gemmfuzz {

/// A value in shared memory that outlives the workers that write to it. It is zero-initialized, and only the pages that
/// are accessed use memory.
template <typename Contents>
class SharedMemory {
  static_assert(std::is_trivially_destructible_v<Contents>);

 public:
  SharedMemory() : SharedMemory(create()) {}
  explicit SharedMemory(FileDescriptor file)
      : file_(std::move(file)),
        address_(mmap(nullptr, sizeof(Contents), PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0)) {
    checked(address_ == MAP_FAILED ? -1 : 0, "mapping shared memory");
  }
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory() { munmap(address_, sizeof(Contents)); }

  Contents* operator->() const { return static_cast<Contents*>(address_); }
  Contents& operator*() const { return *operator->(); }
  [[nodiscard]] int descriptor() const { return file_.number(); }

 private:
  static FileDescriptor create() {
    FileDescriptor file(checked(memfd_create("gemmfuzz", MFD_CLOEXEC), "creating shared memory"));
    checked(ftruncate(file.number(), sizeof(Contents)), "sizing shared memory");
    return file;
  }

  FileDescriptor file_;
  void* address_;
};

}  // namespace gemmfuzz

#pragma once

#include <span>
#include <string>

#include "model/call.h"
#include "support/file_descriptor.h"

namespace gemmfuzz {

/// A file of calls in their in-memory representation, for another worker of the same executable to replay. Any thread
/// may append.
class CallLog {
 public:
  /// An empty path records nothing.
  explicit CallLog(const std::string& path);
  [[nodiscard]] bool is_open() const { return file_.number() >= 0; }
  /// Throws std::system_error.
  void append(std::span<const Call> calls) const;

 private:
  FileDescriptor file_;
};

std::vector<Call> read_call_log(const std::string& path);

}  // namespace gemmfuzz

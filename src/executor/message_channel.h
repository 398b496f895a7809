#pragma once

#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <vector>

#include "support/file_descriptor.h"

namespace gemmfuzz {

using Json = nlohmann::json;

/// Length-prefixed messages over a socket. Any thread may send; only one may receive.
class MessageChannel {
 public:
  explicit MessageChannel(FileDescriptor socket) : socket_(std::move(socket)) {}

  /// Does nothing if the peer has closed the socket; the next `receive` detects that.
  void send(const Json& message);

  /// Waits up to `seconds` for a complete message. A message truncated by the peer's exit never blocks it.
  std::optional<Json> receive(double seconds);
  [[nodiscard]] bool is_closed() const { return is_closed_; }

 private:
  FileDescriptor socket_;
  std::mutex send_mutex_;
  std::vector<std::uint8_t> receive_buffer_;
  bool is_closed_ = false;
};

}  // namespace gemmfuzz

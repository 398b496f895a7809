#include "executor/message_channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <span>

#include "support/clock.h"

namespace gemmfuzz {

using Length = std::uint32_t;

void MessageChannel::send(const Json& message) {
  std::vector<std::uint8_t> bytes(sizeof(Length));
  Json::to_cbor(message, bytes);
  const auto length = static_cast<Length>(bytes.size());
  std::memcpy(bytes.data(), &length, sizeof length);
  const std::scoped_lock lock(send_mutex_);
  for (std::span unsent(bytes); !unsent.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::send(socket_.number(), unsent.data(), unsent.size(), MSG_NOSIGNAL));
    if (sent < 0) return;
    unsent = unsent.subspan(static_cast<std::size_t>(sent));
  }
}

std::optional<Json> MessageChannel::receive(double seconds) {
  for (const double deadline = now() + seconds;;) {
    Length length = sizeof(Length);
    if (receive_buffer_.size() >= sizeof length) std::memcpy(&length, receive_buffer_.data(), sizeof length);
    if (receive_buffer_.size() >= length) {
      Json message = Json::from_cbor(receive_buffer_.begin() + sizeof length, receive_buffer_.begin() + length);
      receive_buffer_.erase(receive_buffer_.begin(), receive_buffer_.begin() + length);
      return message;
    }
    pollfd poll_entry{socket_.number(), POLLIN, 0};
    if (is_closed_ || poll(&poll_entry, 1, static_cast<int>(std::ceil(1e3 * std::max(deadline - now(), 0.0)))) <= 0)
      return std::nullopt;
    std::array<std::uint8_t, 1 << 16> buffer;
    const ssize_t count = TEMP_FAILURE_RETRY(recv(socket_.number(), buffer.data(), buffer.size(), 0));
    is_closed_ = count <= 0;
    if (count > 0) receive_buffer_.insert(receive_buffer_.end(), buffer.begin(), buffer.begin() + count);
  }
}

}  // namespace gemmfuzz

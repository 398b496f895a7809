#include "fuzz/worker/call_log.h"

#include <filesystem>
#include <fstream>

namespace gemmfuzz {

CallLog::CallLog(const std::string& path) : file_(open_optional_file(path, O_APPEND)) {}

void CallLog::append(std::span<const Call> calls) const {
  for (std::span bytes = std::as_bytes(calls); !bytes.empty();)
    bytes = bytes.subspan(
        static_cast<std::size_t>(checked(write(file_.number(), bytes.data(), bytes.size()), "recording calls")));
}

std::vector<Call> read_call_log(const std::string& path) {
  std::vector<Call> calls(std::filesystem::file_size(path) / sizeof(Call));
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  file.read(reinterpret_cast<char*>(calls.data()), static_cast<std::streamsize>(std::span(calls).size_bytes()));
  return calls;
}

}  // namespace gemmfuzz

#include "backends/cublas/device_verifier.h"

#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "backends/cublas/cuda_check.h"
#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

constexpr std::int64_t kMinChunkElements = 4096;

/// A block goes through a chunk's repeats one after another, so more of them would leave most of the GPU idle.
constexpr PeriodicRunLimits kDeviceLimits{kMinChunkElements, 32};

std::vector<DeviceRun> partition_regions(const RegionTable& table) {
  std::vector<DeviceRun> pieces;
  pieces.reserve(table.regions.size());
  for (std::size_t index = 0; index < table.regions.size(); ++index) {
    for_each_run(table.regions[index], kDeviceLimits,
                 [&](const PeriodicRun& run) { pieces.push_back({run, static_cast<std::int32_t>(index), 0}); });
  }
  return pieces;
}

/// Small chunks spread a small region table over the GPU; large chunks reduce the setup cost of a large one.
std::int64_t choose_chunk_elements(std::span<const DeviceRun> pieces) {
  std::int64_t elements = 0;
  for (const DeviceRun& piece : pieces) elements += piece.run.length;
  return std::clamp<std::int64_t>(round_up(elements / 8192, 1024), kMinChunkElements, 65536);
}

}  // namespace

void DeviceVerifier::reserve(std::size_t bytes) {
  if (bytes <= capacity_) return;
  // Freeing synchronizes the whole device, so the capacity grows in large steps.
  const std::size_t capacity = std::max<std::size_t>(std::bit_ceil(bytes), 8 * kMiB);
  capacity_ = 0;
  void* memory = nullptr;
  check_cuda(cudaMallocHost(&memory, capacity));
  host_.reset(memory);
  check_cuda(cudaMalloc(&memory, capacity));
  device_.reset(memory);
  capacity_ = capacity;
}

void DeviceVerifier::fill(const RegionTable& table) {
  std::vector<DeviceRun> pieces = partition_regions(table);
  const std::int64_t chunk_elements = choose_chunk_elements(pieces);
  std::int32_t chunks = 0;
  for (DeviceRun& piece : pieces) {
    piece.first_chunk = chunks;
    chunks += static_cast<std::int32_t>(ceil_div(piece.run.length, chunk_elements));
  }
  const std::vector<VerificationResult> blank(table.regions.size());
  const auto bytes_of = [](const auto&... tables) { return (std::span(tables).size_bytes() + ...); };
  reserve(bytes_of(blank, table.regions, table.initial, table.allowed, pieces));

  std::size_t used = 0;
  const auto append = [&]<typename Entry>(const std::vector<Entry>& entries) {
    const std::size_t start = std::exchange(used, used + bytes_of(entries));
    if (!entries.empty()) std::memcpy(static_cast<std::byte*>(host_.get()) + start, entries.data(), bytes_of(entries));
    return reinterpret_cast<Entry*>(static_cast<std::byte*>(device_.get()) + start);
  };
  uploaded_.verification_results = append(blank);
  uploaded_.regions = append(table.regions);
  uploaded_.tables = {append(table.initial), append(table.allowed)};
  uploaded_.pieces = append(pieces);
  uploaded_.piece_count = static_cast<std::int32_t>(pieces.size());
  region_count_ = table.regions.size();
  uploaded_.chunk_count = chunks;
  uploaded_.chunk_elements = chunk_elements;
  check_cuda(cudaMemcpyAsync(device_.get(), host_.get(), used, cudaMemcpyHostToDevice, stream_));
  check_cuda(launch_fill(uploaded_, stream_));
}

void DeviceVerifier::enqueue_verification() {
  check_cuda(launch_inspect(uploaded_, stream_));
  check_cuda(cudaMemcpyAsync(host_.get(), uploaded_.verification_results, region_count_ * sizeof(VerificationResult),
                             cudaMemcpyDeviceToHost, stream_));
  is_verification_enqueued_ = true;
}

std::vector<VerificationResult> DeviceVerifier::verify() {
  if (!is_verification_enqueued_) enqueue_verification();
  is_verification_enqueued_ = false;
  check_cuda(cudaStreamSynchronize(stream_));
  const std::span found(static_cast<const VerificationResult*>(host_.get()), region_count_);
  return {found.begin(), found.end()};
}

}  // namespace gemmfuzz

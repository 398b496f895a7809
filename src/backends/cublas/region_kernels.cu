#include <cuda_runtime.h>

#include "backends/cublas/region_kernels.h"

namespace gemmfuzz {
namespace {

constexpr int kThreads = 256;
constexpr int kWarp = 32;
constexpr unsigned kWholeWarp = ~0U;

/// A block's chunk of a pattern.
struct ChunkRange {
  const DeviceRun* piece;
  std::int64_t first, end;
};

__device__ ChunkRange get_chunk_range(const DeviceRegionTable& table) {
  const auto chunk = static_cast<std::int32_t>(blockIdx.x);
  std::int32_t low = 0;
  for (std::int32_t high = table.piece_count; high - low > 1;) {
    const std::int32_t middle = (low + high) / 2;
    (table.pieces[middle].first_chunk <= chunk ? low : high) = middle;
  }
  const DeviceRun& piece = table.pieces[low];
  const std::int64_t first = piece.run.first + (chunk - piece.first_chunk) * table.chunk_elements;
  const std::int64_t end = piece.run.first + piece.run.length;
  return {&piece, first, first + table.chunk_elements < end ? first + table.chunk_elements : end};
}

/// Calls `visit(word of the pattern, words to its next repeat)` for this thread's part of a chunk.
template <typename Word, typename Visit>
__device__ void walk_model_as(const BufferRegion& region, const ChunkRange& share, Visit visit) {
  constexpr std::int64_t kWidth = sizeof(Word);
  const auto element_bytes = static_cast<std::int32_t>(region.element_bytes());
  const auto bytes = static_cast<std::int32_t>(share.end - share.first) * element_bytes;
  for (auto byte = static_cast<std::int32_t>(threadIdx.x * kWidth); byte < bytes; byte += kThreads * kWidth) {
    std::byte* const word = region.get_address(share.first + byte / element_bytes) + byte % element_bytes;
    visit(reinterpret_cast<Word*>(word), share.piece->run.distance / kWidth);
  }
}

/// Like `walk_model_as`, for long unaligned segments: the middle of each in the widest words, its ends in bytes.
template <typename Visit>
__device__ void walk_ragged_model(const BufferRegion& region, const ChunkRange& share, Visit visit) {
  constexpr std::int64_t kWidth = PeriodicRun::kWidest;
  const PeriodicRun& run = share.piece->run;
  for (std::int64_t first = share.first; first < share.end;) {
    const std::int64_t end = min(first + run.adjacent - (first - run.first) % run.adjacent, share.end);
    auto* const start = reinterpret_cast<std::uint8_t*>(region.get_address(first));
    const std::int64_t bytes = (end - first) * region.element_bytes();
    const std::int64_t head = min(-reinterpret_cast<std::intptr_t>(start) & (kWidth - 1), bytes);
    const std::int64_t middle = (bytes - head) / kWidth * kWidth;
    for (std::int64_t byte = threadIdx.x * kWidth; byte < middle; byte += kThreads * kWidth)
      visit(reinterpret_cast<ulonglong2*>(start + head + byte), run.distance / kWidth);
    const std::int64_t odd = kThreads - 1 - threadIdx.x;
    if (odd < bytes - middle) visit(start + (odd < head ? odd : middle + odd), run.distance);
    first = end;
  }
}

template <typename Visit>
__device__ void for_each_pattern_element(const BufferRegion& region, const ChunkRange& share, Visit visit) {
  const PeriodicRun& run = share.piece->run;
  if (run.width < PeriodicRun::kWidest && run.distance % PeriodicRun::kWidest == 0 &&
      run.adjacent * region.element_bytes() >= std::int64_t{kThreads} * PeriodicRun::kWidest)
    return walk_ragged_model(region, share, visit);
  switch (run.width) {
    case 1: return walk_model_as<std::uint8_t>(region, share, visit);
    case 2: return walk_model_as<std::uint16_t>(region, share, visit);
    case 4: return walk_model_as<std::uint32_t>(region, share, visit);
    case 8: return walk_model_as<std::uint64_t>(region, share, visit);
    default: return walk_model_as<ulonglong2>(region, share, visit);
  }
}

__device__ std::uint64_t differing_bits(std::uint64_t left, std::uint64_t right) { return left ^ right; }
__device__ std::uint64_t differing_bits(ulonglong2 left, ulonglong2 right) {
  return (left.x ^ right.x) | (left.y ^ right.y);
}

/// Returns whether the chunk's pattern is correct and all its repeats equal it. The whole block must call this.
__device__ bool is_right_throughout(const BufferRegion& region, const ChunkRange& share,
                                    const VerificationResult& of_model) {
  const auto repeats = static_cast<std::int32_t>(share.piece->run.repeats);
  std::uint64_t differences = of_model.wrong;
  for_each_pattern_element(region, share, [&](const auto* model, std::int64_t distance) {
    const auto word = *model;
#pragma unroll 8
    for (std::int32_t repeat = 1; repeat < repeats; ++repeat)
      differences |= differing_bits(model[repeat * distance], word);
  });
  return __syncthreads_or(differences != 0 ? 1 : 0) == 0;
}

__device__ unsigned long long* atomic(std::uint64_t& word) { return reinterpret_cast<unsigned long long*>(&word); }

__device__ void add_over_warp(std::uint64_t& total, std::uint64_t own) {
  if (__any_sync(kWholeWarp, own != 0 ? 1 : 0) == 0) return;
  for (int distance = kWarp / 2; distance > 0; distance /= 2) own += __shfl_xor_sync(kWholeWarp, own, distance);
  if (threadIdx.x % kWarp == 0) atomicAdd(atomic(total), own);
}

__global__ void __launch_bounds__(kThreads) fill_regions(DeviceRegionTable table) {
  const ChunkRange share = get_chunk_range(table);
  const BufferRegion& region = table.regions[share.piece->region];
  fill(region, table.tables, share.first + threadIdx.x, share.end, kThreads);
  const auto repeats = static_cast<std::int32_t>(share.piece->run.repeats);
  if (repeats == 1) return;
  __syncthreads();
  for_each_pattern_element(region, share, [&](auto* model, std::int64_t distance) {
    const auto word = *model;
    for (std::int32_t repeat = 1; repeat < repeats; ++repeat) model[repeat * distance] = word;
  });
}

__global__ void __launch_bounds__(kThreads) inspect_regions(DeviceRegionTable table) {
  const ChunkRange share = get_chunk_range(table);
  const BufferRegion& region = table.regions[share.piece->region];
  const PeriodicRun& run = share.piece->run;
  VerificationResult found;
  for (std::int64_t shift = 0; shift < run.repeats * run.length; shift += run.length) {
    found.add(verify(region, table.tables, share.first + shift + threadIdx.x, share.end + shift, kThreads));
    if (shift == 0 && run.repeats > 1 && is_right_throughout(region, share, found)) {
      found.changed *= static_cast<std::uint64_t>(run.repeats);
      break;
    }
  }
  VerificationResult& total = table.verification_results[share.piece->region];
  add_over_warp(total.wrong, found.wrong);
  add_over_warp(total.wrong_and_unchanged, found.wrong_and_unchanged);
  add_over_warp(total.changed, found.changed);
  add_over_warp(total.digest, found.digest);
  // Non-negative floats order as their bits do.
  if (found.max_error_ratio > total.max_error_ratio)
    atomicMax(reinterpret_cast<int*>(&total.max_error_ratio), __float_as_int(found.max_error_ratio));
  if (found.wrong == 0) return;
  if (found.first_wrong < total.first_wrong) atomicMin(atomic(total.first_wrong), found.first_wrong);
  for (int word = 0; word < 4; ++word) {
    if ((found.picture[word] & ~total.picture[word]) != 0) atomicOr(atomic(total.picture[word]), found.picture[word]);
  }
}

__global__ void idle(std::uint64_t nanoseconds) {
  const auto clock = [] {
    std::uint64_t time = 0;  // NOLINT(misc-const-correctness): the instruction writes it.
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  for (const std::uint64_t start = clock(); clock() - start < nanoseconds;) {
  }
}

cudaError_t launch(void (*kernel)(DeviceRegionTable), DeviceRegionTable table, cudaStream_t stream) {
  if (table.chunk_count == 0) return cudaSuccess;
  void* argument = &table;
  return cudaLaunchKernel(kernel, static_cast<unsigned>(table.chunk_count), kThreads, &argument, 0, stream);
}

}  // namespace

cudaError_t launch_idle(double seconds, cudaStream_t stream) {
  auto nanoseconds = static_cast<std::uint64_t>(1e9 * (seconds < 0.1 ? seconds : 0.1));
  void* argument = &nanoseconds;
  return cudaLaunchKernel(idle, 1, 1, &argument, 0, stream);
}

cudaError_t launch_fill(const DeviceRegionTable& table, cudaStream_t stream) {
  return launch(fill_regions, table, stream);
}
cudaError_t launch_inspect(const DeviceRegionTable& table, cudaStream_t stream) {
  return launch(inspect_regions, table, stream);
}

}  // namespace gemmfuzz

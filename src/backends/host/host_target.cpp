#include "backends/host/host_target.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "backends/host/host_regions.h"
#include "support/clock.h"
#include "support/integer_math.h"
#include "support/procfs.h"

namespace gemmfuzz {
namespace {

class HostVirtualMemory final : public VirtualMemory {
 public:
  [[nodiscard]] std::int64_t granule() const override { return 64 * kKiB; }

  std::byte* reserve(std::int64_t bytes) override {
    void* start =
        mmap(nullptr, static_cast<std::size_t>(bytes), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw OutOfMemory("the host is out of address space");
    return static_cast<std::byte*>(start);
  }

  void map(std::byte* start, std::int64_t bytes) override {
    if (mprotect(start, static_cast<std::size_t>(bytes), PROT_READ | PROT_WRITE) != 0)
      throw OutOfMemory("the host is out of memory");
    madvise(start, static_cast<std::size_t>(bytes), bytes >= 16 * kMiB ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  }

  void unmap(std::byte* /*start*/, std::int64_t /*bytes*/) noexcept override {}
  void release(std::byte* start, std::int64_t bytes) noexcept override {
    munmap(start, static_cast<std::size_t>(bytes));
  }
};

using HostCallFunction = std::function<CallResult(const Call&, const OperandPointers&)>;

class HostContext final : public ExecutionContext {
 public:
  explicit HostContext(HostCallFunction issue) : issue_(std::move(issue)) {}

  void fill(const RegionTable& table) override {
    for (const BufferRegion& region : table.regions) fill_on_host(region, table.tables());
  }

  CallResult issue(const Call& call, const OperandPointers& pointers) override { return issue_(call, pointers); }

  std::vector<VerificationResult> verify(const RegionTable& table) override {
    std::vector<VerificationResult> results;
    results.reserve(table.regions.size());
    for (const BufferRegion& region : table.regions) results.push_back(verify_on_host(region, table.tables()));
    return results;
  }

  void copy(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }

  PreparedLaunch prepare(const Call& call, const OperandPointers& /*pointers*/) override {
    return [this, call](const OperandPointers& pointers) { return issue_(call, pointers).status; };
  }
  double time(const std::function<void()>& work) override {
    const double start = now();
    work();
    return now() - start;
  }
  void idle(double seconds) override {
    for (const double end = now() + seconds; now() < end;) {
    }
  }

 private:
  HostCallFunction issue_;
};

std::int64_t get_available_memory() {
  std::int64_t available = proc_bytes("/proc/meminfo", "MemAvailable");
  std::int64_t container_limit = 0;
  if (std::ifstream("/sys/fs/cgroup/memory.max") >> container_limit) available = std::min(available, container_limit);
  return available;
}

class HostTarget final : public Target {
 public:
  HostTarget(TargetInfo target_info, HostCallFunction issue)
      : target_info_(std::move(target_info)), issue_(std::move(issue)) {
    target_info_.device = proc_field("/proc/cpuinfo", "model name");
    target_info_.free_memory = get_available_memory();
  }

  [[nodiscard]] const TargetInfo& target_info() const override { return target_info_; }
  VirtualMemory& pages() override { return pages_; }
  [[nodiscard]] std::int64_t cache_bytes() const override {
    return std::clamp(sysconf(_SC_LEVEL3_CACHE_SIZE), 8 * kMiB, 64 * kMiB);
  }
  std::unique_ptr<ExecutionContext> create_context() override { return std::make_unique<HostContext>(issue_); }

 private:
  TargetInfo target_info_;
  HostCallFunction issue_;
  HostVirtualMemory pages_;
};

}  // namespace

int count_usable_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return CPU_COUNT(&cores);
}

std::unique_ptr<Target> open_host_target(TargetInfo target_info, HostCallFunction issue) {
  return std::make_unique<HostTarget>(std::move(target_info), std::move(issue));
}

void for_each_batch_element(const Call& call, const OperandPointers& pointers,
                            const std::function<void(const Call&, std::int64_t, const OperandPointers&)>& multiply) {
  constexpr std::array kArrays = {OperandRole::array_a, OperandRole::array_b, OperandRole::array_c,
                                  OperandRole::array_d};
  std::int64_t array_index = 0;
  for (std::int64_t group = 0; group < call.groups; ++group) {
    const Call group_call = get_group(call, group);
    const std::array strides = {
        group_call.stride_a * get_size(group_call.type), group_call.stride_b * get_size(group_call.type_b),
        group_call.stride_c * get_size(group_call.type_c),
        (group_call.in_place ? group_call.stride_c : group_call.stride_d) * get_size(group_call.out)};
    for (std::int64_t batch_index = 0; batch_index < group_call.batch; ++batch_index, ++array_index) {
      OperandPointers matrices = pointers;
      for (std::size_t index = 0; index < kMatrices.size(); ++index) {
        std::byte*& matrix = matrices[kMatrices[index]];
        if (const std::byte* array = pointers[kArrays[index]]) {
          std::memcpy(static_cast<void*>(&matrix), array + array_index * get_size(DataType::address), sizeof matrix);
        } else if (matrix != nullptr) {
          matrix += batch_index * strides[index];
        }
      }
      if (group_call.in_place) matrices[OperandRole::c] = matrices[OperandRole::d];
      multiply(group_call, batch_index, matrices);
    }
  }
}

}  // namespace gemmfuzz

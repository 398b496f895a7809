#include "executor/worker_executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "executor/json.h"
#include "model/case_line.h"
#include "support/clock.h"
#include "support/errors.h"
#include "support/integer_math.h"
#include "support/log.h"
#include "support/signal_handler.h"

namespace gemmfuzz {

namespace {

/// A GPU worker takes several times as long to start as to exit, and each one holds the memory of a CUDA context.
std::size_t get_max_standby_count(const TargetInfo& target_info) {
  if (!target_info.is_gpu()) return 1;
  return static_cast<std::size_t>(std::clamp<std::int64_t>(target_info.free_memory / (10 * kGiB), 1, 6));
}

/// Logs the path and version of a library, the first time that any worker of this process loads it.
void log_loaded_library(const TargetInfo& target_info) {
  static std::mutex mutex;
  static std::set<std::string> logged_paths;
  const std::scoped_lock lock(mutex);
  if (target_info.target == "naive" || !logged_paths.insert(target_info.library).second) return;
  log_message(fmt::format("loaded {}, version {}", target_info.library,
                          target_info.version.empty() ? "unknown" : target_info.version));
  if (target_info.is_gpu() && !target_info.has_kernel_tracing) log_message(kMissingKernelNamesNote);
}

}  // namespace

WorkerExecutor::~WorkerExecutor() {
  for (const std::unique_ptr<WorkerHandle>& standby : standby_workers_) standby->send_sigkill();
}

void WorkerExecutor::recycle_worker() {
  worker_->send_sigkill();
  killed_workers_.push_back(std::move(worker_));
  while (killed_workers_.size() > get_max_standby_count(target_info())) killed_workers_.pop_front();
  ++replacement_count_;
}

void WorkerExecutor::start_workers(std::size_t count) {
  while (standby_workers_.size() < count) standby_workers_.push_back(std::make_unique<WorkerHandle>(config_, "check"));
}

WorkerHandle& WorkerExecutor::acquire_worker() {
  if (!worker_) {
    // One replacement predicts more, so standby workers start while this one runs.
    const std::size_t standby_count =
        target_info_ ? std::min(2 * replacement_count_, get_max_standby_count(*target_info_)) : 0;
    start_workers(standby_count + 1);
    worker_ = std::move(standby_workers_.front());
    standby_workers_.pop_front();
    is_used_ = false;
  }
  const TargetInfo& target_info = worker_->target_info();
  if (!target_info_) log_loaded_library(target_info_.emplace(target_info));
  config_.memory = worker_->memory();
  return *worker_;
}

const TargetInfo& WorkerExecutor::target_info() {
  return target_info_ ? *target_info_ : acquire_worker().target_info();
}

const WorkerConfig& WorkerExecutor::setup() {
  (void)target_info();
  return config_;
}

std::variant<Json, Verdict> WorkerExecutor::send_request(const Json& request) {
  if (is_interrupted()) throw Interrupted();
  WorkerHandle& current = acquire_worker();
  is_used_ = true;
  last_request_time_ = now();
  current.send(request);
  for (;;) {
    poll_callback_();
    if (std::optional<Json> response = current.receive(0.02))
      return std::variant<Json, Verdict>(std::in_place_index<0>, std::move(*response));
    if (current.ending() || is_interrupted()) break;
  }
  std::optional<Verdict> exit_verdict = current.ending();
  recycle_worker();
  if (!exit_verdict) throw Interrupted();
  return std::variant<Json, Verdict>(std::in_place_index<1>, std::move(*exit_verdict));
}

Verdict WorkerExecutor::check_with_timeout(const TestCase& calls, double timeout_scale) {
  auto response = send_request({{"check", print(calls)}, {"timeout_scale", timeout_scale}});
  if (response.index() == 0) {
    auto verdict = std::get<0>(response).get<Verdict>();
    // Otherwise the pending CUDA error would be attributed to the next case.
    if (may_set_cuda_last_error(verdict.status)) restart_worker();
    return verdict;
  }
  std::get<1>(response).call = calls.size() - 1;
  return std::get<1>(response);
}

std::string WorkerExecutor::resolve_algorithm(const Call& call) {
  if (call.op != Op::lt || call.heuristic == kImplicitHeuristic || !target_info().is_gpu()) return {};
  const auto response = send_request({{"algorithm", print(call)}});
  return response.index() == 0 ? std::get<0>(response).get<std::string>() : "";
}

TestCase WorkerExecutor::resolve_algorithm_seeds(TestCase calls) {
  for (Call& call : calls) {
    if (call.tweak != 0) call = set_explicit_algorithm(call, resolve_algorithm(call));
  }
  return calls;
}

TimingResult WorkerExecutor::time(const TestCase& calls, std::int64_t run_count) {
  const auto response = send_request({{"time", print(calls)}, {"runs", run_count}});
  return response.index() == 0 ? std::get<0>(response).get<TimingResult>()
                               : TimingResult{.error_message = std::get<1>(response).detail};
}

double WorkerExecutor::bandwidth() {
  const auto response = send_request({{"bandwidth", true}});
  if (response.index() != 0 || !std::get<0>(response).is_number())
    throw EnvironmentError("the memory's bandwidth could not be measured; raise --memory");
  return std::get<0>(response).get<double>();
}

void WorkerExecutor::restart_worker() {
  if (worker_ && is_used_) recycle_worker();
}

void WorkerExecutor::release_if_idle() {
  constexpr double kIdleSeconds = 10;
  if (now() - last_request_time_ < kIdleSeconds || (!is_used_ && standby_workers_.empty())) return;
  restart_worker();
  for (; standby_workers_.size() > 1; standby_workers_.pop_back()) {
    standby_workers_.back()->send_sigkill();
    killed_workers_.push_back(std::move(standby_workers_.back()));
  }
  replacement_count_ = 0;
  is_used_ = false;
  start_workers(1);
}

std::int64_t WorkerExecutor::host_bytes() const {
  std::int64_t bytes = worker_ ? worker_->host_bytes() : 0;
  for (const std::unique_ptr<WorkerHandle>& standby : standby_workers_) bytes += standby->host_bytes();
  return bytes;
}

void WorkerExecutor::rest() {
  if (worker_) worker_->send({{"trim", config_.memory / 64}});
}

}  // namespace gemmfuzz

#include "executor/executor_server.h"

#include "checker/case_timer.h"
#include "executor/json.h"
#include "model/case_line.h"
#include "model/timeout.h"
#include "support/clock.h"

namespace gemmfuzz {
namespace {

class ExecutorServer {
 public:
  explicit ExecutorServer(WorkerRuntime& worker)
      : worker_(&worker), base_timeout_seconds_(worker.setup.timeout), checker_(worker.open_checker(0)) {}

  Json handle_request(const Json& request) {
    if (request.contains("check"))
      return check(parse_case(request.at("check").get<std::string>()), request.at("timeout_scale"));
    if (request.contains("algorithm")) {
      timer_.reset();
      return checker_->resolve_algorithm(parse_case(request.at("algorithm").get<std::string>()).front());
    }
    try {
      if (request.contains("time"))
        return measure_timing(parse_case(request.at("time").get<std::string>()), request.at("runs"));
      timer_.reset();
      return measure_bandwidth(*worker_->target, checker_->get_context(), *worker_->pool);
    } catch (const OutOfMemory& error) {
      worker_->records->threads[0].deadline = 0;
      return TimingResult{.error_message = error.what()};
    }
  }

 private:
  Verdict check(const TestCase& calls, double timeout_scale) {
    timer_.reset();
    worker_->setup.timeout = base_timeout_seconds_ * timeout_scale;
    const double start = now();
    Verdict verdict = checker_->check(calls);
    verdict.seconds = now() - start;
    return verdict;
  }

  TimingResult measure_timing(const TestCase& calls, std::int64_t run_count) {
    constexpr double kMaxCallOverheadSeconds = 1e-3;
    constexpr double kWarmUpRunAllowance = 500;
    std::atomic<double>& deadline = worker_->records->threads[0].deadline;
    worker_->records->threads[0].timeout_seconds = base_timeout_seconds_;
    deadline = now() + base_timeout_seconds_ +
               (static_cast<double>(run_count) + kWarmUpRunAllowance) *
                   (kMaxCallOverheadSeconds + seconds_for_work({&calls, 1}, worker_->target->target_info()));
    if (calls != timed_case_) timer_.reset();
    if (!timer_)
      timer_ =
          std::make_unique<CaseTimer>(*worker_->target, checker_->get_context(), *worker_->pool, timed_case_ = calls);
    TimingResult timing = timer_->measure(run_count);
    deadline = 0;
    return timing;
  }

  WorkerRuntime* worker_;
  double base_timeout_seconds_;
  std::unique_ptr<CaseChecker> checker_;
  TestCase timed_case_;
  std::unique_ptr<CaseTimer> timer_;
};

}  // namespace

void run_executor_server(WorkerRuntime& worker) {
  worker.records->thread_count = 1;
  for (ExecutorServer server(worker);;) {
    const Json request = worker.receive();
    if (!worker.handle_trim_request(request)) worker.channel.send(server.handle_request(request));
  }
}

}  // namespace gemmfuzz

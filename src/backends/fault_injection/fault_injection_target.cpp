#include "backends/fault_injection/fault_injection_target.h"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "model/rules.h"
#include "support/errors.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

class FaultInjectionContext final : public ExecutionContext {
 public:
  FaultInjectionContext(std::unique_ptr<ExecutionContext> real, const InjectedFault& injected)
      : real_(std::move(real)), injected_(&injected) {}

  void set_launch_filter(const LaunchFilter& launch_filter) override { real_->set_launch_filter(launch_filter); }
  void recreate_handle() override { real_->recreate_handle(); }
  void fill(const RegionTable& table) override { real_->fill(table); }
  void enqueue_verification() override { real_->enqueue_verification(); }
  std::vector<VerificationResult> verify(const RegionTable& table) override { return real_->verify(table); }
  void copy(void* to, const void* from, std::size_t bytes) override { real_->copy(to, from, bytes); }

  CallResult issue(const Call& call, const OperandPointers& pointers) override {
    const std::optional<Call> previous = std::exchange(previous_, call);
    if (injected_->fault == nullptr || !applies_to(call)) return real_->issue(call, pointers);
    InterceptedCall intercepted{real_.get(), call, pointers, previous ? &*previous : nullptr, count_++};
    return injected_->fault->inject(intercepted);
  }

  PreparedLaunch prepare(const Call& call, const OperandPointers& pointers) override {
    is_slowed_ = injected_->fault == nullptr && injected_->trigger.matches(call);
    return real_->prepare(call, pointers);
  }
  double time(const std::function<void()>& work) override {
    constexpr double kSlowdown = 0.1;
    const double baseline = real_->time(work);
    return is_slowed_ ? baseline + real_->time([&] { real_->idle(kSlowdown * baseline); }) : baseline;
  }
  void idle(double seconds) override { real_->idle(seconds); }

 private:
  [[nodiscard]] bool applies_to(const Call& call) const {
    if (!injected_->trigger.matches(call)) return false;
    if (injected_->fault->meets_invalid_calls) return find_rule_violation(call).has_value();
    return !find_rule_violation(call) && get_problem_size(call).has_output() && get_problem_size(call).depth > 0;
  }

  std::unique_ptr<ExecutionContext> real_;
  const InjectedFault* injected_;
  std::optional<Call> previous_;
  std::int64_t count_ = 0;
  bool is_slowed_ = false;
};

class FaultInjectionTarget final : public Target {
 public:
  FaultInjectionTarget(std::unique_ptr<Target> real, InjectedFault injected)
      : real_(std::move(real)), injected_(std::move(injected)) {}

  [[nodiscard]] const TargetInfo& target_info() const override { return real_->target_info(); }
  VirtualMemory& pages() override { return real_->pages(); }
  [[nodiscard]] std::int64_t cache_bytes() const override { return real_->cache_bytes(); }
  std::unique_ptr<ExecutionContext> create_context() override {
    return std::make_unique<FaultInjectionContext>(real_->create_context(), injected_);
  }

 private:
  std::unique_ptr<Target> real_;
  InjectedFault injected_;
};

}  // namespace

InjectedFault parse_fault_spec(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string_view name = text.substr(0, colon);
  if (equals_normalized(name, "slowdown"))
    return {nullptr, parse_filter(colon == std::string_view::npos ? "" : text.substr(colon + 1))};
  std::vector<std::string_view> names = {"slowdown"};
  for (const FaultDefinition& fault : faults()) {
    if (equals_normalized(fault.name, name))
      return {&fault, parse_filter(colon == std::string_view::npos ? fault.trigger : text.substr(colon + 1))};
    names.push_back(fault.name);
  }
  throw InputError(fmt::format("there is no fault {} to plant: {}", quote_text(name), suggest(name, names)));
}

std::unique_ptr<Target> inject_fault(std::unique_ptr<Target> real, const InjectedFault& injected) {
  return std::make_unique<FaultInjectionTarget>(std::move(real), injected);
}

}  // namespace gemmfuzz

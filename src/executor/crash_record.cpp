#include "executor/crash_record.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <ucontext.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "support/integer_math.h"

namespace gemmfuzz {
namespace {

CrashRecord* crash_record = nullptr;

void record_fault(int signal_number, siginfo_t* signal_info, void* context) {
  // A signal that a program raises has no fault address.
  if (signal_info->si_code > 0 && !crash_record->is_claimed.exchange(true)) {
    [[maybe_unused]] const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
    crash_record->data_address = std::bit_cast<std::int64_t>(signal_info->si_addr);
#ifdef __x86_64__
    constexpr greg_t kPageFaultTrap = 14;
    constexpr greg_t kWriteBit = 2;
    const std::int64_t instruction = registers.gregs[REG_RIP];
    if (registers.gregs[REG_TRAPNO] == kPageFaultTrap)
      crash_record->access = (registers.gregs[REG_ERR] & kWriteBit) != 0 ? Access::write : Access::read;
#else
    const auto instruction = static_cast<std::int64_t>(registers.pc);
#endif
    if (Dl_info module{}; dladdr(std::bit_cast<void*>(instruction), &module) != 0) {
      const std::string_view path = module.dli_fname;
      path.substr(path.rfind('/') + 1).copy(crash_record->module_name.data(), crash_record->module_name.size() - 1);
      crash_record->module_offset = instruction - std::bit_cast<std::int64_t>(module.dli_fbase);
    }
  }
  (void)std::signal(signal_number, SIG_DFL);
  (void)std::raise(signal_number);
}

std::int64_t get_distance(const OperandRange& operand, std::int64_t address) {
  return std::max({operand.start - address, address - operand.end + 1, std::int64_t{0}});
}

/// Describes `address` by the distance from `operand` to the far end of the element that holds it.
std::string format_location(const OperandRange& operand, std::int64_t address) {
  const std::int64_t bytes = round_up(get_distance(operand, address), operand.element_bytes);
  if (bytes == 0) return fmt::format("at byte {} of {}", address - operand.start, operand.name.data());
  return fmt::format("{} bytes {} of {}", bytes, address < operand.start ? "before the start" : "past the end",
                     operand.name.data());
}

}  // namespace

void install_crash_handlers(CrashRecord& record) {
  crash_record = &record;
  struct sigaction action{};
  action.sa_sigaction = record_fault;
  action.sa_flags = SA_SIGINFO;
  for (const int signal_number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigaction(signal_number, &action, nullptr);
}

Verdict make_crash_verdict(int signal_number, const CrashRecord& record, std::span<const OperandRange> operands) {
  // Half of the narrowest guard, so that the nearest operand is the one whose guard holds the address.
  constexpr std::int64_t kMaxDistance = 32 * kMiB;
  const char* const abbreviation = sigabbrev_np(signal_number);
  Verdict verdict{.kind = VerdictKind::crash};
  verdict.cause = {abbreviation != nullptr ? fmt::format("SIG{}", abbreviation) : fmt::format("SIG{}", signal_number),
                   record.access};
  if (record.module_name[0] != '\0')
    verdict.cause.code_address = fmt::format("{}+{:#x}", record.module_name.data(), record.module_offset);
  const std::string signal =
      verdict.cause.name + (verdict.cause.code_address.empty() ? "" : " in " + verdict.cause.code_address);
  if (record.access == Access::unknown) {
    verdict.detail = "the process died of " + signal;
    return verdict;
  }
  const auto distance = [&](const OperandRange& operand) { return get_distance(operand, record.data_address); };
  const auto nearest = std::ranges::min_element(operands, {}, distance);
  const bool is_near = nearest != operands.end() && distance(*nearest) <= kMaxDistance;
  if (is_near) verdict.operand = nearest->name.data();
  verdict.detail =
      fmt::format("{} {} ({})", record.access == Access::read ? "read" : "wrote",
                  is_near ? format_location(*nearest, record.data_address) : "far from every operand", signal);
  return verdict;
}

}  // namespace gemmfuzz

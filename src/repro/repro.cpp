#include "repro/repro.h"

#include <algorithm>
#include <set>

#include "embedded/cblas_threads_h.h"
#include "embedded/class_map_h.h"
#include "embedded/cublas_helpers_h.h"
#include "embedded/device_memory_h.h"
#include "embedded/host_memory_h.h"
#include "embedded/operand_h.h"
#include "embedded/pointer_array_h.h"
#include "model/case_line.h"
#include "model/cblas_interface.h"
#include "model/cublas_attributes.h"
#include "model/emulation.h"
#include "model/known_hangs.h"
#include "model/routine_name.h"
#include "model/rules.h"
#include "model/timeout.h"
#include "repro/emitters.h"
#include "support/errors.h"
#include "support/integer_math.h"
#include "support/strings.h"

namespace gemmfuzz {
namespace {

struct PreparedReproCall : ReproCall {
  ContractResult contract;
  std::vector<OperandSpec> operands;
  bool is_repeat = false;
};

void require_reproducible(const Call& call, const CorpusEntry& entry) {
  const auto reject = [&](std::string_view reason) { throw InputError(fmt::format("{}: {}", print(call), reason)); };
  if (is_known_to_hang(call)) reject("this call is known to hang a GPU, so no program is written for it");
  if (call.tweak != 0) reject("this tweak draws no algorithm, so there is no call to make");
  if (entry.target_info.target == "cublas" && call.layout == MemoryOrder::row)
    reject("layout=row needs --target cblas");
  if (entry.target_info.target == "cblas" && !find_cblas_incompatibility(call).empty())
    reject(find_cblas_incompatibility(call));
  const Call valid = get_valid_call(call, evaluate_contract(call, entry.target_info));
  if (const std::string limit = find_exceeded_limit(valid, {}); !limit.empty()) reject(limit);
  if (largest_operand_bytes(valid) > 1024 * kGiB) reject("an operand may span at most 1 TiB");
}

std::vector<PreparedReproCall> prepare_repro_calls(const CorpusEntry& entry) {
  std::vector<PreparedReproCall> repro_calls;
  for (const Call& call : entry.calls) {
    // An algorithm seed that selects no algorithm launches nothing, so its call is omitted. The failing call is
    // required.
    if (call.tweak != 0 && &call != &entry.failing_call()) continue;
    require_reproducible(call, entry);
    const ContractResult contract = evaluate_contract(call, entry.target_info);
    repro_calls.push_back(
        {{call, {}}, contract, make_call_expectation(get_valid_call(call, contract), entry.target_info).operands});
    std::erase_if(repro_calls.back().operands,
                  [](const OperandSpec& operand) { return operand.layout.type == DataType::address; });
    if (!call.twice) continue;
    repro_calls.push_back(repro_calls.back());
    repro_calls.back().is_repeat = true;
  }
  for (std::size_t index = 0; index < repro_calls.size() && repro_calls.size() > 1; ++index)
    repro_calls[index].suffix = fmt::format("_{}", index + 1);
  return repro_calls;
}

/// Returns the shell command that builds the reproducer and runs it on the library of `target_info`. A reproducer keeps
/// to C++17, since it goes to whoever reads the bug report.
std::string format_build_command(const TargetInfo& target_info) {
  if (escape_control_characters(target_info.library) != target_info.library)
    throw InputError("the library's path has a control character: " + quote_text(target_info.library));
  const bool is_gpu = target_info.target == "cublas";
  const fs::path library = target_info.library.empty() ? kDefaultCblasLibrary : target_info.library;
  const std::string name = quote_shell_word(library.filename());
  std::string link_options = is_gpu ? "-lcublas -lcublasLt" : "-l:" + name;
  std::string setup;
  std::string run_variables;
  if (library.has_parent_path() || !target_info.is_default_library) {
    // An entry holds no path, so the reader must supply it. Otherwise the system's library would be tested instead.
    setup = library.has_parent_path() ? fmt::format("LIBRARY_PATH={}; ", quote_shell_word(library.parent_path()))
                                      : R"(: "${LIBRARY_PATH:?set it to the directory of the library to test}"; )";
    const std::string suffix = library.filename().string().substr(
        std::min(library.filename().string().find(".so"), library.filename().string().size()));
    if (is_gpu) link_options = fmt::format("-l:{} -l:{}", name, quote_shell_word("libcublasLt" + suffix));
    link_options = R"(-L"$LIBRARY_PATH" )" + link_options;
    run_variables =
        fmt::format(R"(LD_LIBRARY_PATH="$LIBRARY_PATH${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}" LD_PRELOAD={} )", name);
  }
  const std::string compile =
      is_gpu ? fmt::format("nvcc -std=c++17 -O2 -Xcompiler -fopenmp repro.cu -o repro {} -lcuda", link_options)
             : "g++ -std=c++17 -O2 -fopenmp repro.cpp -o repro " + link_options;
  return fmt::format("{}{} && {}./repro", setup, compile, run_variables);
}

/// Stored text is quoted, so that it cannot terminate or continue the generated comment.
void write_heading(CodeWriter& out, const CorpusEntry& entry) {
  const TargetInfo& target_info = entry.target_info;
  out.write_line("// {}", format_build_command(target_info));
  out.write_line("//");
  for (const Call& call : entry.calls) out.write_line("// {}", print(call));
  if (is_failure(entry.verdict.kind)) {
    out.write_line("// Seen as {}: {:?}", to_string(entry.verdict.kind), entry.verdict.detail);
    out.write_line("// with library version {:?} on {:?}, driver {:?}.", target_info.version, target_info.device,
                   target_info.driver);
  }
  for (const auto& [name, value] : target_info.environment)
    out.write_line("// In the environment: {:?} = {:?}", name, value);
  out.write_line(
      "// Exits with 0 if the library does what it promises, and with 77 if this machine cannot run the test.");
}

/// Returns the ClassMap header without its preamble, which depends on the project.
std::string get_class_map_definition() {
  const std::string_view header = embedded::class_map_h;
  return "#define HOST_DEVICE\n" + std::string(header.substr(header.find("namespace")));
}

void write_checks(CodeWriter& out, const std::vector<PreparedReproCall>& repro_calls, bool is_gpu) {
  out.write_line("bool wrong = false;");
  for (std::size_t index = 0; index < repro_calls.size(); ++index) {
    const PreparedReproCall& repro_call = repro_calls[index];
    if (is_gpu) out.write_line("if (is_wrong(status{0}, allowed{0})) return true;", repro_call.suffix);
    for (const OperandSpec& operand : repro_call.operands) {
      const std::string name = repro_call.get_variable_name(operand.role, operand.group);
      out.write_line("wrong |= {0}.is_wrong(\"{0}\"{1});", name,
                     is_gpu ? fmt::format(", status{} != CUBLAS_STATUS_SUCCESS", repro_call.suffix) : "");
      if (!repro_call.is_repeat || operand.allowed.empty()) continue;
      out.write_line(
          "if ({}.digest != {}.digest) wrong = true, std::puts(\"expected the same bits twice, got others\");", name,
          repro_calls[index - 1].get_variable_name(operand.role, operand.group));
    }
  }
  out.write_line("return wrong;");
}

void write_test(CodeWriter& out, const std::vector<PreparedReproCall>& repro_calls, bool is_gpu, double seconds) {
  out.write_line("bool fails() {{");
  const auto has_workspace = [](const ReproCall& repro_call) {
    return repro_call.call.op == Op::lt || repro_call.call.workspace != kDefaultWorkspace;
  };
  if (is_gpu && std::ranges::any_of(repro_calls, has_workspace))
    out.write_line("static const Buffer pool({0}, {{{{0, {0}}}}}, 0);", kMaxWorkspaceBytes);
  for (const PreparedReproCall& repro_call : repro_calls) {
    for (const OperandSpec& operand : repro_call.operands)
      write_operand(out, repro_call, operand, is_gpu ? 2 * kMiB : 64 * kKiB);
  }
  out.write_line("");
  out.write_line("alarm({:.0f});  // A hang ends the program too.", seconds + 1);
  for (const PreparedReproCall& repro_call : repro_calls) {
    if (is_gpu) {
      write_cublas_call(out, repro_call, repro_call.contract);
    } else {
      write_cblas_call(out, repro_call);
    }
  }
  if (is_gpu) out.write_line("synchronize();");
  out.write_line("alarm(0);");
  out.write_line("");
  write_checks(out, repro_calls, is_gpu);
  out.write_line("}}");
}

void write_globals(CodeWriter& out, const TestCase& calls, bool is_gpu) {
  std::set<std::string> declared;
  for (const Call& call : calls) {
    if (!is_gpu && declared.insert(cblas_name(call)).second) write_cblas_declaration(out, call);
  }
  if (!is_gpu) return;
  out.write_line("cublasHandle_t handle;");
  out.write_line("cublasLtHandle_t lt;");
  out.write_line("cudaStream_t stream, other_stream;");
}

void write_scratch_limit(CodeWriter& out) {
  out.write_line("cudaMemPoolProps scratch{{cudaMemAllocationTypePinned, {{}}, {{cudaMemLocationTypeDevice, 0}}}};");
  out.write_line("scratch.maxSize = {};  // Before cuBLAS 13.8, emulation allocates from this pool.",
                 kMaxEmulationWorkspaceBytes);
  out.write_line("if (cudaMemPool_t pool; !cudaMemPoolCreate(&pool, &scratch)) cudaDeviceSetMemPool(0, pool);");
}

void write_main(CodeWriter& out, const CorpusEntry& entry, bool is_gpu) {
  out.write_line("int main() {{");
  out.write_line("std::setbuf(stdout, nullptr);");
  if (is_gpu) {
    out.write_line(
        "if (cublasCreate(&handle) || cublasLtCreate(&lt)) return std::puts(\"cannot create a handle\"), 77;");
    out.write_line(
        "for (cudaStream_t* each : {{&stream, &other_stream}}) cudaStreamCreateWithFlags(each, "
        "cudaStreamNonBlocking);");
    if (std::ranges::any_of(entry.calls, asks_for_fixed_point)) write_scratch_limit(out);
  }
  if (entry.is_flaky()) {
    out.write_line("for (int run = 1; run < {}; ++run) if (fails()) return 1;  // It does not fail every time.",
                   entry.get_required_run_count());
  }
  out.write_line("if (fails()) return 1;");
  out.write_line("std::puts(\"as expected\");");
  out.write_line("}}");
}

}  // namespace

std::string generate_reproducer(const CorpusEntry& entry) {
  if (entry.target_info.target == "naive")
    throw InputError("the naive target is part of gemmfuzz; pass --target cublas or cblas");
  const bool is_gpu = entry.target_info.target == "cublas";
  const std::vector<PreparedReproCall> repro_calls = prepare_repro_calls(entry);
  TargetInfo timeout_target_info;
  timeout_target_info.compute_capability = is_gpu ? 1 : 0;
  timeout_target_info.is_blas_only = !is_gpu;

  CodeWriter heading;
  write_heading(heading, entry);
  CodeWriter body;
  write_globals(body, entry.calls, is_gpu);
  body.write_line("");
  write_test(body, repro_calls, is_gpu,
             default_base_seconds(timeout_target_info) + seconds_for_work({&entry.calls, 1}, timeout_target_info));
  body.write_line("");
  write_main(body, entry, is_gpu);

  std::vector<std::string> parts = {heading.text(), "#include <unistd.h>\n",
                                    std::string(is_gpu ? embedded::device_memory_h : embedded::host_memory_h),
                                    get_class_map_definition(), std::string(embedded::operand_h)};
  const auto sets_thread_count = [](const Call& call) { return call.thread_count != kDefaultThreadCount; };
  if (!is_gpu && std::ranges::any_of(entry.calls, sets_thread_count)) parts.emplace_back(embedded::cblas_threads_h);
  if (is_gpu) parts.emplace_back(embedded::cublas_helpers_h);
  if (is_gpu && std::ranges::any_of(entry.calls, uses_pointer_arrays)) parts.emplace_back(embedded::pointer_array_h);
  parts.push_back(body.text());
  return fmt::to_string(fmt::join(parts, "\n"));
}

}  // namespace gemmfuzz

// Declares every command and its options.

#include <algorithm>
#include <random>

#include "backends/host/host_target.h"
#include "cli/commands.h"
#include "cli/option_groups.h"

namespace gemmfuzz {

std::optional<Command> parse_command_line(int argc, char** argv, CliOptions& options) {
  options.jobs = std::clamp(count_usable_cores(), 1, 32);
  options.plan.seed = std::random_device()();

  ArgumentParser parser(
      "A regression fuzzer for cuBLAS and cuBLASLt matmul.",
      "Example:\n  gemmfuzz fuzz --time 60s\n\nExit status: 0 nothing new, 1 new findings, 2 bad usage or input, 3 "
      "environment error.");
  std::optional<Command> selected;
  const auto add_command = [&](const char* name, Command run, const char* help, const char* example) {
    return OptionGroups(parser.add_command(name, help, example, [&selected, run] { selected = run; }), options);
  };

  add_command("fuzz", fuzz_command, "Replay the corpus, then check generated cases and shrink what fails",
              "--time 60s --only 'op=lt type=bf16'")
      .add_time_option("How long to run, such as 30s or 10m (default 8m, or no limit with --cases)")
      .add_generation_options()
      .add_campaign_options()
      .add_target_options()
      .add_check_options()
      .add_corpus_option()
      .add_report_option();
  add_command("run", run_command, "Check the given cases", "'gemm type=i8 m=64 n=32 k=129 ldb=144'")
      .add_operands("CASE", "Case lines; `gemmfuzz keys` lists their keys")
      .add_flag("--dense", options.worker.is_dense,
                "Give every element its own value, and solve the whole product on the CPU")
      .add_target_options()
      .add_check_options()
      .add_report_option();
  add_command("replay", replay_command, "Run corpus entries again", "gemmfuzz-corpus")
      .add_operands("PATH", "Entries, or directories of them")
      .add_target_options()
      .add_check_options()
      .add_report_option();
  add_command("shrink", shrink_command, "Reduce a failing case and store it as an entry",
              "'gemm type=i8 m=640 n=320 k=1001'")
      .add_operands("CASE|ENTRY", "A case line, or the path of an entry")
      .add_time_option("Budget for shrinking (default 2m)")
      .add_target_options()
      .add_check_options()
      .add_corpus_option()
      .add_report_option();
  add_command("compare", compare_command,
              "Say what is new and what is fixed between two libraries, or two unguided reports",
              "/usr/local/cuda-12.8/lib64 /usr/local/cuda-13.0/lib64 --time 4m")
      .add_operands("OLD NEW", "Two libraries, two report directories, or two bench results")
      .add_flag("--bench", options.compare_performance,
                "Compare the speed of two libraries, in turns; --plant then affects the new one only")
      .add_regime_options()
      .add_threshold_option()
      .add_time_option("For both libraries together (default 2m)")
      .add_generation_options()
      .add_target_options()
      .add_check_options()
      .add_corpus_option()
      .add_report_option();
  add_command("merge", merge_command, "Join the reports of a campaign's shards", "shard-* --report night")
      .add_operands("DIR", "Report directories")
      .add_json_option()
      .add_corpus_option()
      .add_report_option();
  add_command("repro", repro_command, "Print a standalone program that makes a case's call and checks it",
              "'gemv m=2 n=2 incx=0' > repro.cu")
      .add_operands("CASE|ENTRY", "A case line, or the path of an entry")
      .add_target_options();
  add_command("bench", bench_command, "Time checked cases; Google Benchmark's --benchmark_ flags apply",
              "--regime decode --report speed")
      .add_operands("CASE", "Case lines, files of them, or entries (default: every regime)", false)
      .add_regime_options()
      .add_filter_option()
      .add_flag("--list", options.list_only, "Name the regimes")
      .add_flag("--cliffs", options.find_cliffs,
                "Look for faster paddings and candidates: of the given cases, or else of generated shapes")
      .add_flag("--self", options.benchmark_self, "Time gemmfuzz itself, beside bare calls and a conventional tester")
      .add_time_option("For --cliffs (default 1m), or for each profile of --self (default 10s)")
      .add_seed_and_jobs_options()
      .add_target_options()
      .add_check_options()
      .add_report_option();
  add_command("triage", triage_command, "Say from a log whether cuBLAS, the call or the machine is at fault",
              "train.log")
      .add_operands("LOG", "A log, or - for standard input")
      .add_flag("--no-run", options.no_run, "Only read the log")
      .add_flag("--calls", options.list_only, "Only print its calls, as case lines for `fuzz --from` and `bench`")
      .add_target_options()
      .add_check_options()
      .add_corpus_option();
  add_command("doctor", doctor_command, "Check this machine's libraries, driver and GPU",
              "--library /usr/local/cuda/lib64")
      .add_flag("--no-run", options.no_run, "Make no call")
      .add_target_options();
  add_command("selftest", selftest_command, "Plant faults around the target and report which are caught",
              "--target cblas")
      .add_seed_and_jobs_options()
      .add_target_options();
  add_command("keys", keys_command, "List the keys of case lines and filters", "| grep stride");

  return parser.parse(argc, argv, options.benchmark_flags) ? selected : std::nullopt;
}

}  // namespace gemmfuzz

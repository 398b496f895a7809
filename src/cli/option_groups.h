#pragma once

#include "cli/options.h"
#include "cli/parser.h"

namespace gemmfuzz {

/// Declares one command's options, in groups that several commands share.
class OptionGroups {
 public:
  OptionGroups(Subcommand subcommand, CliOptions& options) : subcommand_(subcommand), options_(&options) {}

  OptionGroups& add_operands(const char* name, const char* help, bool is_required = true);
  OptionGroups& add_target_options();
  OptionGroups& add_check_options();
  OptionGroups& add_corpus_option();
  OptionGroups& add_report_option();
  OptionGroups& add_json_option();
  OptionGroups& add_time_option(const char* help);
  OptionGroups& add_seed_option();
  OptionGroups& add_seed_and_jobs_options();
  OptionGroups& add_generation_options();
  OptionGroups& add_filter_option();
  OptionGroups& add_regime_options();
  OptionGroups& add_threshold_option();
  OptionGroups& add_campaign_options();
  OptionGroups& add_flag(const char* name, bool& variable, const char* help);

 private:
  OptionGroups& add_option(const char* name, const char* type, const char* help,
                           const std::function<void(const std::string&)>& read);

  Subcommand subcommand_;
  CliOptions* options_;
};

}  // namespace gemmfuzz

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "job/parameters.h"
#include "job/spawn_request.h"
#include "tools/agent/order.h"
#include "tools/mpiexec/hosts/hosts.h"
#include "tools/mpiexec/hosts/rank_file.h"

namespace limpid::tools {

inline constexpr const char* kOpenMpiTag = "[%r]<%s>: ";

struct Program {
  int ranks = 0;                     // 0 if that was not stated.
  std::vector<std::string> exports;  // NAME or NAME=VALUE.
  std::vector<std::string> command;
  std::string directory;  // Empty for the launcher's own.
  HostList hosts;         // Empty for the first program's.
};

struct Options {
  static constexpr int kMaxRanks = 1 << 20;
  static constexpr int kMaxRanksOnHost = 4096;

  // Throws a Failure that names what is wrong.
  static Options Parse(std::span<const std::string_view> arguments);

  // These options, for the programs of a spawn.
  Options Spawning(const SpawnRequest& request) const;

  std::string text_to_print;  // For --help and --version; then nothing else is set.
  std::vector<Program> programs;
  std::vector<Parameters::Assignment> parameters;
  bool is_spawned = false;

  std::optional<Starter> starter;
  std::string prefix;
  std::string abi;
  int ranks_per_host = 0;
  bool maps_by_host = false;
  BindingPolicy binding;
  bool shows_map = false;
  bool shows_allocation = false;

  bool ranks_by_host = false;  // Once the hosts have their shares, the ranks go round them.
  bool refuses_oversubscription = false;
  std::string slot_type = "Core";  // What counts as a slot of this host.
  std::vector<RankPlace> rank_file;
  std::optional<std::string> passed_variables;  // A list, unless all are passed to other hosts.
  std::string search_path;
  int input_rank = 0;  // -1 for none.
  // In these three, %r is the rank, %h its host and %s the stream.
  std::string output_tag;
  std::string output_pattern;
  std::string error_pattern;
  bool merges_errors = false;
  std::string remark;  // For the user, before the job starts.
  std::string output_directory;
  int64_t timeout = 0;  // In seconds; 0 for none.

  bool check = false;
  bool memcheck = false;
  bool races = false;
  bool warnings_fail = false;
  bool stops_at_finding = false;
  std::string trace_file;
  std::vector<std::string> valgrind_options;
  std::vector<std::string> report_files;
  std::vector<std::string> ignore_files;
  std::string baseline;
  std::string source_root;
  std::vector<int> memcheck_ranks;  // Sorted. Empty for all.
  int explored_orders = 0;
  std::string order;                         // As Choices::Parse takes it.
  std::vector<std::string> words_to_replay;  // The command line, less --explore.
  bool hides_output = false;
  int max_errors = 0;  // 0 for no limit.
};

}  // namespace limpid::tools

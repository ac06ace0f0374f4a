#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace limpid::tools {

// How the ranks of a host are tied to its processors. The names are of hwloc's types, or empty.
struct BindingPolicy {
  std::string spread_over;
  std::string bind_to;
  int width = 1;  // Of those, for each rank.
  bool reports = false;
  int in_a_row = 1;         // Ranks that one of `spread_over` gets before the next.
  std::string within = {};  // The cores to choose among, such as "0-3,8". Empty for all.
  std::vector<std::string> processors =
      {};  // The system's numbers, for each rank of the host in turn.
};

// What the launcher tells an agent to start: one job's ranks on that host.
struct Order {
  struct Program {
    std::vector<std::string> command;
    std::vector<std::string> variables;  // NAME=VALUE, over the agent's own.
    std::string directory;
  };
  struct Rank {
    int rank;
    int program;
    std::string cores = {};  // If a rank file names them.
  };

  static Order Decode(std::string_view text);
  std::string Encode() const;

  // `number` is a rank's in reports.
  bool PutsUnderValgrind(int number) const;

  std::string host;
  int job_size = 0;
  int first_number = 0;
  std::vector<Program> programs;
  std::vector<Rank> ranks;
  BindingPolicy binding;
  bool is_debug = false;
  bool uses_valgrind = false;  // By --memcheck, or by one of the user's own.
  bool adds_valgrind = false;
  std::vector<std::string> valgrind_options;
  int input_rank = -1;
  int64_t patience = 0;  // Seconds of the launcher's silence that end the job; 0 for no limit.
  std::string abi = {};  // One of kForeignAbis, if the user has named it.
  std::vector<int> memcheck_ranks = {};  // Sorted. Empty for all.
  bool is_spawned = false;
  bool seeks_races = false;  // Then the tool that it adds is Limpid's own.
};

// How an agent is to end what is left of the job.
struct Ending {
  static Ending Decode(std::string_view text);
  std::string Encode() const;

  int64_t grace = 0;    // Nanoseconds in which processes may end by themselves.
  bool gently = false;  // SIGTERM comes before SIGKILL.
  int spared = -1;      // The number of a rank that is on its way out, and gets no first signal.
};

}  // namespace limpid::tools

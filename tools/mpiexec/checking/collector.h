#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "tools/mpiexec/checking/wait_graph.h"
#include "tools/mpiexec/command_line/plan.h"
#include "tools/mpiexec/hosts/cluster.h"
#include "tools/report/ignore_list.h"
#include "tools/report/report.h"

namespace limpid::tools {

// Gathers what the debug library and Valgrind find in a job. Its methods return text for the user.
class Collector {
 public:
  // Fails now, not after the job, on a bad ignore file or a report that cannot be written.
  Collector(const Options& options, const Plan& plan);

  void AddRanks(int count) { report_.ranks += count; }

  // What a rank's messages count from.
  struct Origin {
    int first_rank;
    std::optional<Cluster::ClockOffset> clock;
  };

  Symbolizer& symbolizer() { return symbolizer_; }

  // Returns false if the message is neither a finding nor a wait.
  bool Take(int rank, const Origin& origin, const PmiMessage& message);

  // What is not to wait for the final report.
  std::string TakeUrgentText() { return std::exchange(urgent_text_, {}); }

  // Call it now and then. Returns whether a deadlock has just been proved.
  bool FindDeadlock();

  std::string DescribeWaits();

  void AddValgrindOutput(int rank, const std::string& xml, bool reached_finalize);

  // Writes the report files, and raises `status` if the findings call for it.
  std::string Finish(int& status);

 private:
  void Add(Entry entry);

  const Options& options_;
  const Plan& plan_;
  IgnoreList ignore_list_;
  Symbolizer symbolizer_;
  Sources sources_;
  WaitGraph waits_;
  bool waits_changed_ = false;
  Report report_;
  Report ignored_;
  std::map<int, std::vector<Entry>> notes_;
  std::string urgent_text_;
};

}  // namespace limpid::tools

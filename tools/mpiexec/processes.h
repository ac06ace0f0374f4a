#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <csignal>
#include <vector>

#include "base/descriptor.h"
#include "tools/mpiexec/plan.h"

namespace limpid::tools {

// A started rank, and the launcher's ends of its connections.
struct RankProcess {
  pid_t pid;
  Descriptor output;
  Descriptor errors;
  Descriptor pmi;
  Descriptor xml;  // A file for Valgrind, if the plan has one.
};

// What the ranks of a job have in common.
struct JobSetup {
  JobSetup(int its_size, int its_first_number);

  int size;
  int first_number;
  Descriptor shared_memory;
};

// Starts ranks. While it exists, this process takes its signals through a descriptor and adopts
// the orphans among its descendants, so that none can slip away.
class Spawner {
 public:
  Spawner();

  RankProcess Spawn(const Plan::Entry& entry, int rank, const JobSetup& job) const;

  int signal_descriptor() const { return signals_.get(); }
  int TakeSignal() const;  // 0 if none is pending.

 private:
  Descriptor signals_;
  Descriptor no_input_;
  sigset_t original_mask_{};
  rlimit original_file_limit_{};
};

// The living processes that this one started, directly or not.
std::vector<pid_t> Descendants();

}  // namespace limpid::tools

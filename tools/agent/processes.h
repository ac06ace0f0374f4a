#pragma once

#include <sys/resource.h>

#include <map>

#include "tools/agent/binder.h"
#include "tools/agent/command.h"
#include "tools/common/child_processes.h"

namespace limpid::tools {

// A started rank, and the agent's ends of its connections.
struct RankProcess {
  int number;
  pid_t pid;  // 0 once it has exited.
  Descriptor output;
  Descriptor errors;
  Descriptor pmi;
  Descriptor valgrind;  // If the command starts Valgrind: a socket on which pipes of its XML come.
  Descriptor trace;     // A file for a TraceRing, in the debug build.
  std::map<std::string, Descriptor> xml = {};  // By the names of kXml frames.
  int xml_count = 0;
};

// Starts ranks.
class Spawner {
 public:
  struct Setup {
    int rank;
    int number;
    int input;  // Negative for none.
    const Descriptor& shared_memory;
    const Binder& binder;
    int index_on_host;
    std::string_view cores;
    int local_rank;  // Among those of its job.
    int local_size;
  };

  explicit Spawner(const Subreaper& subreaper);

  RankProcess Spawn(const Command& command, const Setup& setup) const;

 private:
  const Subreaper& subreaper_;
  Descriptor no_input_;
  Connection lifeline_ = Connection::ToChild();
  rlimit original_file_limit_{};
};

}  // namespace limpid::tools

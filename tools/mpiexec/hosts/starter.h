#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/agent/link.h"
#include "tools/common/child_processes.h"
#include "tools/mpiexec/command_line/options.h"

namespace limpid::tools {

// An agent that has been asked to start.
struct StartedAgent {
  pid_t process = 0;       // Here: the agent itself, or its remote shell.
  std::string shell;       // That shell's name; empty if there is none.
  bool is_beside = false;  // It has the launcher's clock and standard input.
  Link link;               // Not open if it is to call back.
  Descriptor shell_words;
};

// Starts one agent a host, by whatever the cluster has for that.
class AgentStarter {
 public:
  AgentStarter(const Options& options, const Allocation& allocation, const Parameters& parameters,
               const Subreaper& subreaper);

  // `number` is for the agent to give when it calls back.
  StartedAgent Start(const std::string& host, int number);

  // For the agents that call back. Nobody else gets further than a first line.
  std::vector<pollfd> CallEvents() const;
  std::vector<std::pair<int, Link>> TakeCalls();

 private:
  std::vector<std::string> CommandFor(Starter starter, const std::string& host, int number);
  std::string ListenForCalls();
  StartedAgent Fork(bool is_beside) const;

  const Options& options_;
  const Allocation& allocation_;
  const Parameters& parameters_;
  const Subreaper& subreaper_;
  std::vector<Descriptor> listeners_;
  std::string addresses_;
  std::vector<Link> callers_;
};

}  // namespace limpid::tools

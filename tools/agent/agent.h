#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "tools/agent/link.h"
#include "tools/agent/processes.h"

namespace limpid::tools {

// The launcher's hand on one host, its own included. It starts the ranks there, passes their
// output and requests on, and leaves no process behind, whatever becomes of the launcher.
class Agent {
 public:
  // With `shares_input`, rank 0 reads this process's standard input itself.
  Agent(Link link, bool shares_input);

  int Run();

 private:
  void HandleEvents();
  void HandleSignals();
  void ReadFromLauncher();
  void Obey(const Frame& frame);
  void Start(const Order& order);
  int InputFor(const Order& order, int rank, Descriptor& owner);
  void WriteInput(std::string& text);
  bool Forward(int number, Descriptor& stream, Frame::Kind kind, std::string_view prefix = {});
  void ForwardXml(RankProcess& rank, int most_reads);
  void Survey();
  void Drain(RankProcess& rank);
  void ForwardTrace(RankProcess& rank);
  void Reap();
  void End(const Ending& ending);
  void Escalate(const Ending& how);

  const Subreaper subreaper_{SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE};
  Link link_;
  const bool shares_input_;
  const Spawner spawner_{subreaper_};
  std::map<int, RankProcess> ranks_;  // By number.
  int started_ = 0;
  bool has_children_ = false;

  Descriptor input_;
  std::optional<std::string> pending_input_;

  int64_t patience_ = 0;
  bool launcher_is_suspended_ = false;
  Silence silence_;
  std::optional<Ending> ending_;
  int64_t deadline_ = 0;
};

// What `mpiexec --agent` does, on another host. It speaks on its standard streams or, given a
// number and a list of addresses, calls back.
int RunAgent(std::span<const std::string_view> arguments);

}  // namespace limpid::tools

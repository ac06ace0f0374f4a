#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <csignal>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "base/descriptor.h"

// What a process needs that starts others and must outlast them.
namespace limpid::tools {

// The ends of a connection to a child. Neither is inherited.
struct Connection {
  static Connection FromChild();  // A pipe whose end here does not block.
  static Connection ToChild();
  static Connection BothWays();

  Descriptor ours;
  Descriptor theirs;
};

Descriptor Duplicate(const Descriptor& original);

// From its making on, this process takes its signals through a descriptor, and adopts the orphans
// among its descendants, so that none can slip away.
class Subreaper {
 public:
  explicit Subreaper(std::initializer_list<int> signals);

  int signal_descriptor() const { return signals_.get(); }
  int TakeSignal() const;  // 0 if none is pending.

  // In a child.
  void RestoreSignals() const;

 private:
  Descriptor signals_;
  sigset_t original_mask_{};
};

// For a child that does not exec: closes the descriptors that exec would, but for one.
void CloseWhatExecWould(int kept);

// Runs a program, found on PATH, to its end. Returns what it wrote to both its streams.
std::string OutputOf(std::span<const std::string> command,
                     std::span<const std::string> environment);

// The living processes that `ancestor` started, directly or not, by generations.
std::vector<pid_t> Descendants(pid_t ancestor = getpid());

}  // namespace limpid::tools

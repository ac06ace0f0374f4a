#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "base/pinned.h"
#include "base/pmi_message.h"

namespace limpid {

// This process's place in its job, and its line to the launcher, which speaks PMI-1. A program
// that was started alone is a job of one rank.
class Job : Pinned {
 public:
  Job();

  int rank() const { return rank_; }
  int size() const { return size_; }
  int program_number() const { return program_number_; }
  pid_t launcher_process() const;  // 0 if there is none.

  // Whether the launcher is Limpid's own, which listens to findings and waits.
  bool has_own_launcher() const { return has_own_launcher_; }

  // Sends a line that has no answer. Returns false if the launcher is gone.
  bool Tell(std::string_view message);

  // What a rank has Put before a Barrier, all can Get after it. Neither takes spaces.
  void Put(std::string_view key, std::string_view value);
  std::string Get(std::string_view key);
  void Barrier();

  // Ends the process if the launcher is gone, since nobody would end it after a peer's death.
  void RequireLauncher() const;

  void Finalize();
  [[noreturn]] void Abort(int code);

 private:
  PmiMessage Ask(std::string_view request, std::string_view expected_reply);

  Descriptor socket_;
  std::string received_;
  std::string store_name_;
  int rank_ = 0;
  int size_ = 1;
  int program_number_ = 0;
  bool has_own_launcher_ = false;
};

// The exit status that stands for an abort code: its low byte, but 0 only for the code 0.
int ExitStatusFor(int abort_code);

std::string HostName();

}  // namespace limpid

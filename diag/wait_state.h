#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diag/call_site.h"
#include "job/pmi_message.h"

namespace limpid {

// What a rank has been waiting for, for a while. The debug library tells the launcher.
struct WaitState {
  struct Lock {
    std::string name;  // The same on all ranks.
    bool exclusive;
  };
  struct Traffic {
    int peer;
    int64_t sent;
    int64_t received;
  };

  struct Thread {
    StackId stack;
    std::string purpose;
  };

  static constexpr std::string_view kCommand = "waiting";
  static WaitState Decode(const PmiMessage& message);
  std::string Encode() const;

  StackId stack = 0;
  std::string purpose;
  int64_t began = 0;  // By Now().
  int64_t observed = 0;
  bool is_polling = false;            // Then it may also give up.
  bool is_steered = false;            // It holds out for a choice that it was told to make.
  std::vector<StackId> requests;      // The calls that made the first few that it waits for.
  std::vector<Thread> other_threads;  // Those that wait in MPI too. The needs are those of all.
  // The wait ends only once, for each of these, some rank in it has acted.
  std::vector<std::vector<int>> needs;
  std::vector<Lock> wanted_locks;
  std::vector<Lock> held_locks;
  std::vector<Traffic> traffic;  // In fragments.
  // The first few of each, in words for the user.
  std::vector<std::string> posted_receives;
  std::vector<std::string> unreceived_messages;
};

}  // namespace limpid

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "diag/call_site.h"
#include "job/pmi_message.h"

// What the debug library tells the launcher, as lines on the PMI connection.
namespace limpid {

// An MPI call on some rank of the job.
struct Site {
  int rank = 0;
  std::string call;
  CodeAddress code;
};

// A bug of the user's that Valgrind cannot see by itself.
struct Finding {
  enum class Severity : uint8_t {
    kError,
    kWarning,
    kNote,  // No bug: something that explains an error of Valgrind's, should one follow.
  };

  struct Step {
    std::string role;  // "posted", "noticed"
    Site site;
    std::string detail = {};
  };

  static constexpr std::string_view kCommand = "finding";
  static Finding Decode(const PmiMessage& message);
  std::string Encode(int64_t repeats) const;

  std::string kind;  // A stable name, such as "buffer-changed".
  std::string summary;
  std::vector<Step> steps;
  std::string advice = {};
  Severity severity = Severity::kError;
};

// The kinds of note.
inline constexpr const char* kNoteReceived = "note-received";  // Steps: the receive, the source.
inline constexpr const char* kNoteUpdated = "note-updated";    // An RMA write of undefined bytes.
inline constexpr const char* kNoteGuarded = "note-guarded";    // Summary: a block's description.

// What a rank has been waiting for, for a while.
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

  static constexpr std::string_view kCommand = "waiting";
  static WaitState Decode(const PmiMessage& message);
  std::string Encode() const;

  Site site;
  std::string purpose;
  int64_t began = 0;  // By Now().
  int64_t observed = 0;

  // The wait ends only once, for each of these, some rank in it has acted.
  std::vector<std::vector<int>> needs;
  std::vector<Lock> wanted_locks;
  std::vector<Lock> held_locks;
  std::vector<Traffic> traffic;  // In fragments.
  std::vector<std::string> queues;
};

}  // namespace limpid

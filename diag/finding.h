#pragma once

#include <array>
#include <string>
#include <vector>

#include "diag/call_site.h"
#include "diag/kinds.h"
#include "job/fields.h"

// What the debug library tells the launcher, as lines on the PMI connection.
namespace limpid {

// A call on some rank of the job.
struct Site {
  // The stack goes whole, and comes into the reader's depot.
  static Site Decode(std::span<const std::string> parts);
  void AppendTo(fields::Parts& parts) const;

  int rank = 0;
  StackId stack = 0;
};

// A bug of the user's that Valgrind cannot see by itself.
struct Finding {
  struct Step {
    std::string role;  // "posted", "noticed"
    Site site;
    std::string detail = {};
    bool is_aside = false;  // Repeats of the finding may lack it.
  };

  static constexpr std::string_view kCommand = "finding";
  static constexpr std::string_view kUncheckedCommand = "unchecked";  // Of no kind.
  static constexpr std::string_view kExcuseCommand = "excuse";        // Only with a kind's name.
  // Each has one step: the call that started MPI, and the frames of an exit without MPI_Finalize.
  static constexpr std::string_view kStartedCommand = "started";
  static constexpr std::string_view kExitingCommand = "exiting";

  static Finding Decode(const PmiMessage& message);
  std::string Encode() const;  // The fields, to follow a command.

  bool is_error() const { return SpecOf(kind).is_error && doubt.empty(); }
  // Equal for repeats.
  std::string Identity() const;

  Kind kind;
  std::string summary;
  std::vector<Step> steps;
  // A sentence on what might excuse it, unseen. Then it is only a warning.
  std::string doubt = {};
  bool is_fatal = false;  // An error handler ends the job over it, in the call of its last step.
};

// What a rank writes among Valgrind's XML, to explain the errors around it.
struct ErrorNote {
  enum class Type : uint8_t {
    kLoaded,      // The process has the debug library.
    kJoined,      // It has started MPI.
    kReceived,    // Undefined bytes came. The steps are the receive and the source.
    kUpdated,     // The same by RMA. The step is the access.
    kBlock,       // What an access to the blocks of `number` is. See kBlockWord.
    kDemand,      // The next error is a check of the library's, in the call of the step.
    kWhereFreed,  // The next error says where the memory of the finding was freed.
    kMarker,      // The next error only stands for a finding, which has been sent.
    kTracing,     // From now on, a kScript follows the thread's errors. The summary is the module
                  // of the interpreter.
    kScript,      // Where in Python the thread's errors since the last of these were.
  };

  static constexpr std::string_view kCommand = "limpid-note";
  // A block's name is this word, its note's number, its address, its size, and the length of its
  // shortest run if it has gaps, or else 0.
  static constexpr std::string_view kBlockWord = "limpid-block";
  // The functions that make the origin of a kUpdated: for its operand, and for a reduction with it.
  static constexpr std::array kUpdateFunctions{"ClaimOriginOfUpdate", "osc::Effect::Apply"};

  static ErrorNote Decode(const PmiMessage& message);
  std::string Encode() const;

  Type type;
  Finding finding = {};
  int64_t number = 0;
  fields::Parts script = {};  // Of a kScript: an encoded stack.
};

}  // namespace limpid

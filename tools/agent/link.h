#pragma once

#include <poll.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace limpid::tools {

// A message between the launcher and an agent. `number` is mostly a rank's.
struct Frame {
  enum class Kind : char {
    // To the agent.
    kStart = 'S',    // An Order.
    kInput = 'I',    // For rank 0. An empty one ends its input.
    kSignal = 'K',   // For all ranks; `number` is the signal.
    kEnd = 'Z',      // An Ending.
    kPing = 'P',     // `number` is the launcher's time.
    kSuspend = 'U',  // The launcher will be silent for a while.
    kSurvey = 'V',   // Asks for the stacks of all ranks.
    // Both ways.
    kPmi = 'M',
    // To the launcher.
    kOutput = 'O',
    kErrors = 'E',
    kXml = 'X',      // A process's name, a space, and part of Valgrind's report on it. An empty one
                     // follows a rank's last.
    kStack = 'B',    // A rank's, as the fields of a kStackCommand.
    kTrace = 'R',    // Some of its TraceEvents.
    kDropped = 'L',  // Follows the last of those: how many came before the first.
    kExit = 'Q',     // Its wait status. All of its output has come before.
    kTaken = 'T',    // The last input has been passed on.
    kPong = 'G',     // `number` is the ping's, and the text the agent's time.
    kNote = 'N',     // For the user.
    kFailure = 'F',  // `number` is an exit status for the job.
    kDone = 'D',     // No process is left.
  };

  Kind kind;
  int64_t number;
  std::string text;
};

// Frames over streams that never block. Each frame ends a line, since srun forwards by lines.
class Link {
 public:
  Link() = default;
  Link(Descriptor input, Descriptor output);

  bool is_open() const { return input_.is_open(); }
  void Close() { *this = Link(); }

  void Send(Frame::Kind kind, int64_t number, std::string_view text = {});
  void SendLine(std::string_view line);
  size_t backlog() const { return unsent_.size(); }
  void Flush();

  pollfd InputEvents() const { return {input_.get(), POLLIN, 0}; }
  pollfd OutputEvents() const { return {unsent_.empty() ? -1 : output_.get(), POLLOUT, 0}; }

  // Reads once. Returns false at the end of the stream.
  bool Receive();
  // These return what has come whole. They throw a Failure if it is malformed.
  std::optional<Frame> TakeFrame();
  std::optional<std::string> TakeLine();

 private:
  Descriptor input_;
  Descriptor output_;
  std::string received_;
  size_t taken_ = 0;
  std::string unsent_;
};

// Starts the name of a process in a kXml, if it runs the program that the command line names.
inline constexpr char kNamedProcess = 'n';

// An agent's first line is this word and its version, in every version.
inline constexpr std::string_view kGreeting = "limpid-agent";
// An agent that calls back first sends this word, its number, and the secret of kCallSecret.
inline constexpr std::string_view kCallWord = "limpid-call";
inline constexpr const char* kCallSecret = "PBS_JOBCOOKIE";

// Measures how long the other side has been silent. Time in which this process did not run, or
// did not listen, does not count.
class Silence {
 public:
  static constexpr int kTickMilliseconds = 500;

  void Break() { length_ = 0; }
  // Call it at least once a tick.
  bool Exceeds(int64_t seconds);

 private:
  int64_t last_look_ = 0;
  int64_t length_ = 0;
};

}  // namespace limpid::tools

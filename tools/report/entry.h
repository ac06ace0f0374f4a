#pragma once

#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "diag/kinds.h"
#include "diag/symbolizer.h"

namespace limpid::tools {

struct StackFrame : SourceLocation {
  StackFrame(SourceLocation location, std::string its_source);

  // "halo.c:26" or, without a line, "exchange (libgrid.so+0x11c9)".
  std::string Place() const;

  std::string source;  // Its line, if that could be read.
  // Whether it has a line, and is neither the system's nor an installed package's.
  bool is_own;
  std::string position;  // Equal for the frames of one line, or without lines of one address.
};

// Many findings share their frames.
using Frames = std::vector<std::shared_ptr<const StackFrame>>;

bool IsSystemPath(std::string_view path);

// One bug, however many ranks have met it, and however often.
struct Entry {
  struct Step {
    // The frame that a reader wants first: the innermost of their own, if there is one.
    size_t LeadIndex() const;
    const StackFrame* Lead() const { return frames.empty() ? nullptr : frames[LeadIndex()].get(); }
    std::string Place() const { return frames.empty() ? "an unknown place" : Lead()->Place(); }

    // The frames that tell one stack from another: all, less what recursion adds.
    std::vector<const StackFrame*> WithoutRecursion() const;
    std::string Identity() const;

    std::string role;
    std::set<int> ranks;
    std::string call;  // The function of MPI or of the C library that the user called, if any.
    std::string detail;
    Frames frames;  // Innermost first, without Limpid's.
    // It explains the finding, but may differ between its repeats, as a value's origin does.
    bool is_aside = false;
  };

  Entry() = default;
  // With a `doubt` it is a warning, and that sentence comes before the kind's advice.
  Entry(Kind its_kind, std::string its_summary, std::string_view doubt = {});

  bool Is(Kind other) const { return kind == SpecOf(other).name; }
  std::set<int> Ranks() const;
  const char* Severity() const { return is_error ? "error" : "warning"; }
  // Adds the step's ranks to an equal one, or else adds the step.
  void AddOrJoin(Step step);

  // Equal for the repeats of one bug in one build: the kind and the whole stacks.
  std::string Identity() const;
  // Equal also after lines have moved, and in another checkout: it goes by the names of files and
  // functions, and the text of lines. Reports from before stacks allow only `of_first_frames`.
  std::string Fingerprint(bool of_first_frames = false) const;

  std::string kind;
  bool is_error = true;
  std::string summary;
  std::string advice;
  std::vector<Step> steps;
  int64_t count = 1;
  std::vector<std::pair<int, int>> waits_for;  // The edges of a deadlock.
  bool is_fatal = false;                       // As in a Finding.
  bool may_hide_callers = false;               // Valgrind has merged by the innermost frames.
  std::set<int> jobs = {0};                    // Of its report.
};

// "ranks 0-3, 7".
std::string DescribeRanks(const std::set<int>& ranks);

}  // namespace limpid::tools

#pragma once

#include "tools/report/entry.h"

// What Valgrind's errors mean for an MPI program, and how certain they are. The entries have no
// steps yet.
namespace limpid::tools {

// `kind` and `what` are those of Valgrind's XML.
Entry EntryForValgrindError(std::string_view kind, std::string_view what, const Entry::Step& step,
                            std::string_view doubt);

// An access at or near memory that the library has made no-access.
struct GuardedAccess {
  bool Touches() const { return offset + size > 0 && offset < span; }
  std::string Describe() const;

  bool writes;
  int64_t size;
  int64_t offset;
  int64_t span;
  int64_t shortest_run;  // 0 unless the memory has gaps.
};

Entry EntryForGuardedAccess(const Entry& guard, const GuardedAccess& access);

}  // namespace limpid::tools

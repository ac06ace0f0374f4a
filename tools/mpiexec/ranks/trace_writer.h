#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "diag/trace_event.h"

namespace limpid::tools {

// Takes what each rank has recorded. It writes a file in Chrome's trace format as the events come,
// and keeps only each rank's last ones.
class TraceWriter {
 public:
  // With an empty `path` there is no file. `start` is the time 0.
  TraceWriter(std::string path, int64_t start);

  // A rank's events come in order. `clock_offset` makes their times the launcher's.
  void Add(int rank, std::string_view events, int64_t clock_offset);
  void EndRank(int rank, int64_t dropped);
  // Throws a Failure if the file is not whole.
  void Finish();

  std::string DescribeLastFragments() const;

 private:
  struct Rank {
    std::optional<TraceEvent> unwritten;  // Its slice lasts until the next event.
    std::deque<TraceEvent> last;
  };

  void WriteSlice(int rank, const TraceEvent& event, int64_t length);
  void Flush();

  const std::string path_;
  const int64_t start_;
  Descriptor file_;
  int error_ = 0;
  std::string unflushed_;
  std::string dropped_;
  std::map<int, Rank> ranks_;
};

}  // namespace limpid::tools

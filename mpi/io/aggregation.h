#pragma once

#include <optional>
#include <vector>

#include "mpi/coll/internal.h"
#include "mpi/io/file.h"

namespace limpid::mpi::io {

// A collective access whose small pieces interleave. In each round, a few ranks each take a window
// of the file, collect all pieces in it, and move them in few system calls.
class Aggregation {
 public:
  // Collective. Nothing if each rank had better access its own pieces.
  static std::optional<Aggregation> Plan(File& file, Count start, Count size, bool writes);

  // Collective. An error of any rank is raised on all.
  void Write(const ConstBuffer& data);
  Count Read(const Buffer& data);

 private:
  Aggregation(File& file, std::vector<Blocks> runs) : file_(file), runs_(std::move(runs)) {}

  void ForEachRound(FunctionRef<void(Count round_start)> run);
  // Takes this rank's next pieces, cut at the windows' edges. For each rank that has a window, the
  // parcel lists those in it, and has room for their data if it `writes`.
  std::vector<coll::Parcel> TakePieces(Count round_start, bool writes);
  std::optional<Blocks> TakeRunBefore(Count end);
  void WriteWindow(std::vector<coll::Parcel>& parcels);
  void ReadWindow(std::vector<coll::Parcel>& parcels);
  void Attempt(FunctionRef<void()> action);

  File& file_;
  std::vector<Blocks> runs_;  // Their addresses are offsets in the file.
  size_t next_run_ = 0;
  Count taken_of_piece_ = 0;
  Bounds span_;

  Count window_size_ = 0;
  int aggregators_ = 0;
  std::optional<Error> failure_;
};

}  // namespace limpid::mpi::io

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
  static std::optional<Aggregation> Plan(File& file, Count start, Count size);

  // Collective. An error of any rank is raised on all.
  void Write(const ConstBuffer& data);
  Count Read(const Buffer& data);

 private:
  Aggregation(File& file, std::vector<Piece> pieces) : file_(file), pieces_(std::move(pieces)) {}

  void ForEachRound(FunctionRef<void(Count round_start)> run);
  // Takes this rank's next pieces, cut at the windows' edges, with the rank that has each window.
  void TakePieces(Count round_start, FunctionRef<void(int aggregator, const Piece&)> visit);
  void WriteWindow(const std::vector<coll::Parcel>& parcels);
  void ReadWindow(std::vector<coll::Parcel>& parcels);
  void Attempt(FunctionRef<void()> action);

  File& file_;
  std::vector<Piece> pieces_;
  size_t next_piece_ = 0;
  Bounds span_;
  Count file_size_ = 0;
  Count window_size_ = 0;
  int aggregators_ = 0;
  std::optional<Error> failure_;
};

}  // namespace limpid::mpi::io

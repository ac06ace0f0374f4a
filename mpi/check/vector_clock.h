#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "btl/wire.h"

namespace limpid::mpi::check {

// For each rank of the job, the latest of its events that happened before now. A rank's events
// are its completions of RMA accesses and its stores to windows, so most programs have none.
class VectorClock {
 public:
  using Time = uint32_t;
  static constexpr Time kNever = UINT32_MAX;
  static constexpr Time kLatest = kNever - 1;
  static constexpr int kMaxRanks = 512;  // So that a clock fits in a fragment.

  bool operator==(const VectorClock&) const = default;

  Time operator[](int rank) const { return rank < std::ssize(times_) ? times_[rank] : 0; }

  void Raise(int rank, Time time) {
    if (rank >= kMaxRanks) return;
    if (rank >= std::ssize(times_)) times_.resize(rank + 1);
    times_[rank] = std::max(times_[rank], time);
  }

  void Merge(const VectorClock& other) {
    for (int rank = static_cast<int>(other.times_.size()); rank-- > 0;) Raise(rank, other[rank]);
  }

  size_t wire_size() const { return (1 + times_.size()) * sizeof(Time); }

  std::byte* Write(std::byte* to) const {
    CopyBytes(btl::WriteHeader(to, static_cast<Time>(times_.size())),
              std::as_bytes(std::span(times_)));
    return to + wire_size();
  }

  void Read(btl::Reader& reader) {
    const ConstBytes bytes = reader.Take(reader.Read<Time>() * sizeof(Time));
    times_.resize(bytes.size() / sizeof(Time));
    CopyBytes(reinterpret_cast<std::byte*>(times_.data()), bytes);
  }

 private:
  std::vector<Time> times_;
};

}  // namespace limpid::mpi::check

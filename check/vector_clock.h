#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/bytes.h"

namespace limpid::check {

// For each rank of the job, the latest of its events that happened before now. A rank's events
// are its completions of RMA accesses and its stores to windows, so most programs have none. See
// rank_clock.h for threads.
class VectorClock {
 public:
  using Time = uint32_t;
  static constexpr Time kNever = UINT32_MAX;
  static constexpr Time kLatest = kNever - 1;
  static constexpr int kMaxRanks = 512;  // So that a clock fits in a fragment.

  static VectorClock FromBytes(ConstBytes bytes) {
    VectorClock clock;
    clock.Read(bytes);
    return clock;
  }

  void Read(ConstBytes source) {
    times_.resize(std::min<size_t>(source.size() / sizeof(Time), kMaxRanks));
    CopyBytes(reinterpret_cast<std::byte*>(times_.data()), source.first(bytes().size()));
  }

  bool operator==(const VectorClock&) const = default;
  Time operator[](int rank) const { return rank < std::ssize(times_) ? times_[rank] : 0; }
  const std::vector<Time>& times() const { return times_; }
  ConstBytes bytes() const { return std::as_bytes(std::span(times_)); }

  void Raise(int rank, Time time) {
    if (rank >= kMaxRanks || time <= (*this)[rank]) return;
    if (rank >= std::ssize(times_)) times_.resize(rank + 1);
    times_[rank] = time;
  }

  void Merge(std::span<const Time> other) {
    for (int rank = static_cast<int>(other.size()); rank-- > 0;) Raise(rank, other[rank]);
  }

 private:
  std::vector<Time> times_;
};

// An event, by its entry in a clock.
struct Moment {
  bool IsKnownTo(const VectorClock& clock) const { return time <= clock[index]; }

  int index = 0;
  VectorClock::Time time = 0;
};

}  // namespace limpid::check

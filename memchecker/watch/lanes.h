#pragma once

#include <array>
#include <span>
#include <vector>

#include "memchecker/watch/protocol.h"

// The clocks of a process's strands. A load that reads what another strand has stored learns all
// that the other knew then. So mutexes, barriers, futures and home-made flags need no rule each.
namespace limpid::watch {

class Clock {
 public:
  Time operator[](uint32_t index) const { return index < times_.size() ? times_[index] : 0; }
  std::span<const Time> times() const { return times_; }

  bool Knows(Moment moment) const { return moment.time <= (*this)[moment.index]; }
  bool Knows(std::span<const Time> other) const;

  void Set(Moment moment);
  void Merge(std::span<const Time> other);

 private:
  std::vector<Time> times_;
};

// Its clock only grows, also from one strand to the next.
class Lane {
 public:
  explicit Lane(uint32_t index) : index_(index) {}

  uint32_t index() const { return index_; }
  const Clock& clock() const { return clock_; }

  // For an access: a time of which nobody else has heard.
  Time Now() { return now_ != 0 ? now_ : Open(); }
  Time NowForStore() {
    has_stored_ = true;
    return Now();
  }

  // Later accesses get a later time.
  const Clock& Release() {
    now_ = 0;
    return clock_;
  }
  Moment Tick();
  void Acquire(std::span<const Time> times);

  // What it knew when it made a store at that time; for a store of long ago, more.
  Clock ReleaseStore(Time time);

  int strands = 0;
  Time last_news = 0;
  uint64_t deferrals_seen = 0;
  const SharedShadow* published_in = nullptr;  // Since the clock last changed.

 private:
  Time Open();

  const uint32_t index_;
  Clock clock_;
  Time now_ = 0;
  bool has_stored_ = false;
  std::array<Clock, 16> past_;  // A ring of the clocks before acquisitions.
  size_t past_count_ = 0;
};

// This process has the entries first, first + stride, ... of a clock. All its lanes draw their
// times from one counter, so those also tell which event came first.
struct Lanes {
  Lane* Find(uint32_t index) const {
    const uint32_t number = index / stride;
    return index % stride == first && number < all.size() ? all[number] : nullptr;
  }

  // For a strand that begins with `birth`. Past `most` it shares a lane, which can only hide races.
  Lane& Take(const Clock& birth);

  Clock Joined() const;

  // Whether any entry of the moment's process is as late.
  bool KnowsButForLanes(std::span<const Time> clock, Moment moment) const;

  uint32_t first = 0;
  uint32_t stride = 1;
  uint32_t most = 0;  // 0 until the start.
  std::vector<Lane*> all;
  Time counter = 0;
  uint8_t limits = 0;
};

}  // namespace limpid::watch

#include "memchecker/watch/lanes.h"

#include <algorithm>
#include <utility>

#include "memchecker/watch/core.h"

namespace limpid::watch {

bool Clock::Knows(std::span<const Time> other) const {
  for (uint32_t index = 0; index < other.size(); ++index) {
    if (other[index] > (*this)[index]) return false;
  }
  return true;
}

void Clock::Set(Moment moment) {
  if (moment.index >= times_.size()) times_.resize(moment.index + 1);
  times_[moment.index] = moment.time;
}

void Clock::Merge(std::span<const Time> other) {
  for (auto index = static_cast<uint32_t>(std::min<size_t>(other.size(), kClockSize));
       index-- > 0;) {
    if (other[index] > (*this)[index]) Set({index, other[index]});
  }
}

Time Lane::Open() {
  Time& counter = The<Lanes>().counter;
  if (counter == kPending - 1) The<Lanes>().limits |= kTimeRanOut;
  counter = std::min(std::max(counter, clock_[index_]), kPending - 2) + 1;
  clock_.Set({index_, counter});
  published_in = nullptr;
  return now_ = counter;
}

Moment Lane::Tick() {
  const Moment moment{index_, Open()};
  Release();
  return moment;
}

void Lane::Acquire(std::span<const Time> times) {
  if (clock_.Knows(times)) return;
  if (std::exchange(has_stored_, false)) past_[past_count_++ % past_.size()] = clock_;
  Release();
  clock_.Merge(times);
  published_in = nullptr;
}

Clock Lane::ReleaseStore(Time time) {
  if (time == now_) Release();
  const Clock* then = &clock_;
  for (size_t age = 1; age <= std::min(past_count_, past_.size()); ++age) {
    const Clock& earlier = past_[(past_count_ - age) % past_.size()];
    if (earlier[index_] < time) break;
    then = &earlier;
  }
  Clock known = *then;
  known.Set({index_, time});
  return known;
}

Lane& Lanes::Take(const Clock& birth) {
  const auto is_behind = [&](const Lane* lane) {
    return lane->strands == 0 && birth.Knows(lane->clock().times());
  };
  auto chosen = std::ranges::find_if(all, is_behind);
  if (chosen == all.end() && all.size() < most) {
    chosen = all.insert(all.end(), new Lane(first + stride * all.size()));
  } else if (chosen == all.end()) {
    chosen = std::ranges::min_element(all, {}, [](const Lane* lane) {
      return std::pair(lane->strands, lane->clock()[lane->index()]);
    });
    limits |= kLanesWereShared;
  }
  ++(*chosen)->strands;
  (*chosen)->Acquire(birth.times());
  return **chosen;
}

Clock Lanes::Joined() const {
  Clock joined;
  for (const Lane* lane : all) joined.Merge(lane->clock().times());
  return joined;
}

bool Lanes::KnowsButForLanes(std::span<const Time> clock, Moment moment) const {
  for (size_t index = moment.index % stride; index < clock.size(); index += stride) {
    if (clock[index] >= moment.time) return true;
  }
  return false;
}

}  // namespace limpid::watch

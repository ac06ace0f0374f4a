#include "btl/debug/chaos.h"

#include <sched.h>
#include <unistd.h>

#include <bit>

#include "base/hash.h"

namespace limpid::btl {
namespace {

constexpr size_t kMostHeld = 256;
constexpr int64_t kLongestWait = 64;

}  // namespace

Chaos::Chaos(int64_t seed, int rank, FragmentPool& pool)
    : forbids_buffering_(Mix(seed, UINT64_MAX) % 4 == 0), random_(Mix(seed, rank)), pool_(pool) {}

int64_t Chaos::SizeUpTo(int64_t most) {
  const uint64_t scale = uint64_t{2} << random_() % std::bit_width(static_cast<uint64_t>(most));
  return std::min(most, static_cast<int64_t>(1 + random_() % scale));
}

void Chaos::Hold(int source, Tag tag, ConstBytes record) {
  Queue& queue = queues_[source];
  if (queue.records.empty() && OneIn(2)) queue.polls_to_wait = SizeUpTo(kLongestWait);
  queue.records.push_back({tag, Fragment(pool_, record.size())});
  CopyBytes(queue.records.back().record.data(), record);
  ++held_count_;
}

int Chaos::Release(RecordSink& sink) {
  int released = 0;
  for (auto& [source, queue] : queues_) {
    if (queue.polls_to_wait > 0) --queue.polls_to_wait;
    while (!queue.records.empty() && (queue.polls_to_wait == 0 || held_count_ > kMostHeld)) {
      const Held held = std::move(queue.records.front());
      queue.records.pop_front();
      --held_count_;
      ++released;
      if (OneIn(8)) queue.polls_to_wait = SizeUpTo(kLongestWait / 8);
      sink.OnRecord(source, held.tag, held.record.bytes());
    }
  }
  return released;
}

void Chaos::Dawdle() {
  constexpr int64_t kLongestMicroseconds = 500;
  if (OneIn(256)) usleep(static_cast<unsigned>(SizeUpTo(kLongestMicroseconds)));
  if (OneIn(4)) sched_yield();
}

}  // namespace limpid::btl

#pragma once

#include <deque>
#include <map>
#include <random>

#include "btl/fragment_pool.h"
#include "btl/transport.h"

namespace limpid::btl {

// Makes the network as unhelpful as MPI allows, by choices that follow from a seed. Debug build
// only.
class Chaos : Pinned {
 public:
  Chaos(int64_t seed, int rank, FragmentPool& pool);

  // From 1 to `most`, with each order of magnitude as likely as the next.
  int64_t SizeUpTo(int64_t most);
  // The same on all ranks: whether every message waits for its receive.
  bool forbids_buffering() const { return forbids_buffering_; }
  bool IsQueueFull() { return OneIn(4); }

  // Keeps an arrived record back. Each peer's stay in order.
  void Hold(int source, Tag tag, ConstBytes record);
  bool holds_any() const { return held_count_ != 0; }
  // Hands over those whose time has come, and returns how many.
  int Release(RecordSink& sink);

  // Now and then lets the other ranks get ahead.
  void Dawdle();

 private:
  struct Held {
    Tag tag;
    Fragment record;
  };
  struct Queue {
    std::deque<Held> records;
    int64_t polls_to_wait = 0;
  };

  bool OneIn(unsigned cases) { return random_() % cases == 0; }

  const bool forbids_buffering_;
  std::mt19937_64 random_;
  FragmentPool& pool_;
  std::map<int, Queue> queues_;  // By source.
  size_t held_count_ = 0;
};

}  // namespace limpid::btl

// Runs the algorithms for hundreds of ranks in one process, and holds their results and costs
// against the known bounds.

#include <gtest/gtest.h>

#include <bit>
#include <deque>
#include <map>
#include <numeric>

#include "mpi/coll/reducing.h"

namespace limpid::mpi::coll {
namespace {

using Word = uint64_t;
using Words = std::vector<Word>;

Bytes BytesIn(Words& words) { return std::as_writable_bytes(std::span(words)); }
size_t Log(int ranks) { return std::bit_width(static_cast<unsigned>(ranks - 1)); }

struct Cost {
  size_t hops = 0;           // Of the longest chain of messages.
  size_t bytes = 0;          // The most that a rank sends, or receives.
  size_t between_hosts = 0;  // Messages.
};

// Sends are synchronous, so an algorithm that needs buffering does not end.
class Simulation {
 public:
  // A `rounding` one has its hosts' ranks in a row, and a sum that shows how it was grouped.
  explicit Simulation(int ranks, int ranks_per_host = 1, bool rounding = false)
      : processes_(ranks), labels_(ranks), rounds_(rounding) {
    std::iota(processes_.begin(), processes_.end(), 0);
    // Otherwise dealt out in turn, which a tree of neighbouring ranks suits least.
    for (int rank = 0; rank < ranks; ++rank)
      labels_[rank] = rounding ? rank / ranks_per_host : rank % (ranks / ranks_per_host);
  }

  Cost Run(FunctionRef<void(Steps&, int rank)> write) {
    for (const int rank : processes_) {
      Rank& one = ranks_.emplace_back(Hosts::Of(labels_, rank), processes_, rank);
      one.steps.granularity = sizeof(Word);
      one.steps.is_commutative = true;
      one.steps.is_exact = !rounds_;
      write(one.steps, rank);
      one.steps.Await();
    }
    for (bool has_moved = true; std::exchange(has_moved, false);) {
      for (const int rank : processes_) has_moved = Advance(rank) || has_moved;
    }
    for (const Rank& one : ranks_) {
      EXPECT_EQ(one.next, one.steps.all().size());
      cost_.hops = std::max(cost_.hops, one.hops);
      cost_.bytes = std::max({cost_.bytes, one.sent, one.received});
    }
    return cost_;
  }

 private:
  struct Rank {
    Rank(std::optional<Hosts> its_hosts, std::span<const int> processes, int rank)
        : hosts(std::move(its_hosts)),
          steps({processes, rank, hosts ? &*hosts : nullptr}, processes) {}

    std::optional<Hosts> hosts;
    Steps steps;
    size_t next = 0;
    int pending = 0;
    size_t hops = 0;
    size_t arriving_hops = 0;
    size_t sent = 0;
    size_t received = 0;
  };

  struct Channel {
    std::deque<std::pair<ConstBytes, size_t>> sends;  // With the sender's hops.
    std::deque<Bytes> receives;
  };

  bool Advance(int rank) {
    Rank& one = ranks_[rank];
    const size_t first = one.next;
    for (; one.next < one.steps.all().size(); ++one.next) {
      const Steps::Step& step = one.steps.all()[one.next];
      if (step.action == Steps::Action::kAwait && one.pending != 0) break;
      Perform(rank, step);
    }
    return one.next != first;
  }

  void Perform(int rank, const Steps::Step& step) {
    Rank& one = ranks_[rank];
    switch (step.action) {
      case Steps::Action::kSend:
        ++one.pending;
        channels_[{rank, step.process}].sends.emplace_back(step.in, one.hops);
        Match(rank, step.process);
        break;
      case Steps::Action::kReceive:
        ++one.pending;
        channels_[{step.process, rank}].receives.push_back(step.out);
        Match(step.process, rank);
        break;
      case Steps::Action::kAwait:
        one.hops = std::max(one.hops, one.arriving_hops);
        break;
      case Steps::Action::kCopy:
        if (!step.in.empty()) std::memmove(step.out.data(), step.in.data(), step.in.size());
        break;
      case Steps::Action::kReduce: {
        const auto* left = reinterpret_cast<const Word*>(step.in.data());
        std::transform(left, reinterpret_cast<const Word*>(std::to_address(step.in.end())),
                       reinterpret_cast<const Word*>(step.second_in.data()),
                       reinterpret_cast<Word*>(step.out.data()), [&](Word a, Word b) {
                         return rounds_ ? a * a + b * b + (a ^ b) / 3 : a + b;
                       });
      }
    }
  }

  void Match(int from, int to) {
    Channel& channel = channels_[{from, to}];
    if (channel.sends.empty() || channel.receives.empty()) return;
    const auto [data, hops] = channel.sends.front();
    ASSERT_EQ(data.size(), channel.receives.front().size());
    CopyBytes(channel.receives.front().data(), data);
    channel.sends.pop_front();
    channel.receives.pop_front();
    --ranks_[from].pending;
    --ranks_[to].pending;
    ranks_[from].sent += data.size();
    ranks_[to].received += data.size();
    ranks_[to].arriving_hops = std::max(ranks_[to].arriving_hops, hops + 1);
    if (labels_[from] != labels_[to]) ++cost_.between_hosts;
  }

  std::vector<int> processes_;
  std::vector<int> labels_;
  const bool rounds_;
  std::deque<Rank> ranks_;
  std::map<std::pair<int, int>, Channel> channels_;
  Cost cost_;
};

constexpr size_t kLarge = 66'000;  // Words, past every threshold and no multiple of a segment.

class Collectives : public testing::TestWithParam<int> {
 protected:
  // Word i of rank r is i + r.
  std::vector<Words> Inputs(size_t count) const {
    std::vector<Words> all(ranks_, Words(count));
    for (int rank = 0; rank < ranks_; ++rank) std::iota(all[rank].begin(), all[rank].end(), rank);
    return all;
  }

  Words Sums(size_t first, size_t count) const {
    Words sums(count);
    for (size_t i = 0; i < count; ++i) sums[i] = (first + i) * ranks_ + ranks_ * (ranks_ - 1) / 2;
    return sums;
  }

  Cost Broadcasting(size_t count, int ranks_per_host = 1) const {
    std::vector<Words> data = Inputs(count);
    const Words sent = data[root_];
    const Cost cost = Simulation(ranks_, ranks_per_host).Run([&](Steps& steps, int rank) {
      Broadcast(steps, BytesIn(data[rank]), root_);
    });
    EXPECT_EQ(std::ranges::count(data, sent), ranks_);
    return cost;
  }

  Cost Reducing(size_t count, int ranks_per_host = 1) const {
    std::vector<Words> data = Inputs(count);
    const Cost cost = Simulation(ranks_, ranks_per_host).Run([&](Steps& steps, int rank) {
      Reduce(steps, BytesIn(data[rank]), rank == root_ ? BytesIn(data[rank]) : Bytes(), root_);
    });
    EXPECT_TRUE(data[root_] == Sums(0, count));
    return cost;
  }

  Cost Allreducing(size_t count, int ranks_per_host = 1) const {
    std::vector<Words> data = Inputs(count);
    const Cost cost = Simulation(ranks_, ranks_per_host).Run([&](Steps& steps, int rank) {
      Allreduce(steps, BytesIn(data[rank]), BytesIn(data[rank]));
    });
    EXPECT_EQ(std::ranges::count(data, Sums(0, count)), ranks_);
    return cost;
  }

  const int ranks_ = GetParam();
  const int root_ = ranks_ - 3;
  const size_t log_ = Log(ranks_);
  // Ranks past a power of two first give their data to a neighbour, and get the result from it.
  const size_t folds_ = std::has_single_bit(static_cast<unsigned>(ranks_)) ? 0 : 1;
};

INSTANTIATE_TEST_SUITE_P(Ranks, Collectives, testing::Values(64, 108, 512));

TEST_P(Collectives, SmallOnesTakeLogarithmicSteps) {
  EXPECT_EQ(Simulation(ranks_).Run([](Steps& steps, int) { Barrier(steps); }).hops, log_);
  EXPECT_LE(Broadcasting(1).hops, log_);
  EXPECT_LE(Reducing(1).hops, log_);
  EXPECT_LE(Allreducing(1).hops, log_ + folds_);
}

TEST_P(Collectives, LargeOnesMoveTheDataAtMostTwiceThroughARank) {
  constexpr size_t kBytes = kLarge * sizeof(Word);
  const Cost broadcast = Broadcasting(kLarge);
  EXPECT_LE(broadcast.bytes, 2 * kBytes);
  EXPECT_LE(broadcast.hops, log_);
  const Cost reduction = Reducing(kLarge / 4);
  EXPECT_LE(reduction.bytes, (2 + folds_) * kBytes / 4);
  EXPECT_LE(reduction.hops, 2 * log_);
  constexpr size_t kHalved = 8192;
  const Cost cost = Allreducing(kHalved);
  EXPECT_LE(cost.bytes, (2 + folds_) * kHalved * sizeof(Word));
  EXPECT_LE(cost.hops, 2 * log_);
}

TEST_P(Collectives, ReduceScatterMovesTheDataOnce) {
  Offsets offsets{0};
  for (int rank = 0; rank < ranks_; ++rank)
    offsets.push_back(offsets.back() + rank % 3 * sizeof(Word));
  for (const bool in_place : {false, true}) {
    std::vector<Words> data = Inputs(offsets.back() / sizeof(Word));
    std::vector<Words> separate(ranks_, Words(2));
    std::vector<Words>& results = in_place ? data : separate;
    const Cost cost = Simulation(ranks_).Run([&](Steps& steps, int rank) {
      ReduceScatter(steps, BytesIn(data[rank]), offsets,
                    BytesIn(results[rank]).first(offsets[rank + 1] - offsets[rank]));
    });
    for (int rank = 0; rank < ranks_; ++rank) {
      results[rank].resize(rank % 3);
      EXPECT_EQ(results[rank], Sums(offsets[rank] / sizeof(Word), rank % 3));
    }
    EXPECT_LE(cost.bytes, (1 + folds_) * offsets.back() * 5 / 4);  // The halves are uneven.
    EXPECT_LE(cost.hops, log_ + folds_);
  }
}

TEST_P(Collectives, AllgatherAndAlltoallOfSmallBlocks) {
  const size_t bytes = ranks_ * sizeof(Word);
  std::vector<Words> data = Inputs(ranks_);
  std::vector<Words> results(ranks_, Words(ranks_));
  Cost cost = Simulation(ranks_).Run([&](Steps& steps, int rank) {
    Allgather(steps, BytesOf(data[rank][0]), BytesIn(results[rank]),
              EqualBlocks(ranks_, sizeof(Word)));
  });
  EXPECT_EQ(std::ranges::count(results, data[0]), ranks_);
  EXPECT_EQ(std::pair(cost.hops, cost.bytes), std::pair(log_, bytes - sizeof(Word)));
  cost = Simulation(ranks_).Run([&](Steps& steps, int rank) {
    Alltoall(steps, BytesIn(data[rank]), BytesIn(results[rank]));
  });
  EXPECT_TRUE(results == data);
  EXPECT_EQ(cost.hops, log_);
  EXPECT_LE(cost.bytes, bytes * log_ / 2);
}

TEST_P(Collectives, NeitherSizeNorHostsChangeARoundedSum) {
  const auto first_sum = [&](int root, size_t count, int ranks_per_host) {
    std::vector<Words> data = Inputs(count);
    Simulation(ranks_, ranks_per_host, true).Run([&](Steps& steps, int rank) {
      const Bytes own = BytesIn(data[rank]);
      root < 0 ? Allreduce(steps, own, own)
               : Reduce(steps, own, rank == root ? own : Bytes(), root);
    });
    return data[std::max(root, 0)][0];
  };
  for (const int root : {-1, 4, 5}) {
    const Word plain = first_sum(root, 1, 1);
    for (const int ranks_per_host : {3, 4})
      EXPECT_EQ(first_sum(root, 1, ranks_per_host), plain) << root;
    if (ranks_ < 512) {
      EXPECT_EQ(first_sum(root, kLarge / 4, 1), plain) << root;
      EXPECT_EQ(first_sum(root, kLarge / 4, 4), plain) << root;
    }
  }
}

TEST_P(Collectives, OnlyOneRankOfAHostUsesTheNetwork) {
  constexpr int kEach = 4;
  const int hosts = ranks_ / kEach;
  EXPECT_EQ(Broadcasting(1, kEach).between_hosts, hosts - 1);
  EXPECT_EQ(Reducing(1, kEach).between_hosts, hosts - 1);
  EXPECT_LE(Allreducing(1, kEach).between_hosts, hosts * Log(hosts));
  const Cost barrier = Simulation(ranks_, kEach).Run([](Steps& steps, int) { Barrier(steps); });
  EXPECT_EQ(barrier.between_hosts, hosts * Log(hosts));
  EXPECT_EQ(barrier.hops, Log(hosts) + 2 * Log(kEach));
  if (ranks_ < 100) {  // A leader sends once as it reduces, and twice in each other phase.
    EXPECT_LE(Allreducing(kLarge, kEach).bytes, 5 * kLarge * sizeof(Word));
  }
}

}  // namespace
}  // namespace limpid::mpi::coll

#include "mpi/coll/shared_exchange.h"

#include <algorithm>
#include <bit>

#include "mpi/coll/internal.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi::coll {
namespace {

constexpr int kMostOpen = 1024;
int open_exchanges = 0;

}  // namespace

// Each rank reads all blocks, so the more ranks, the sooner a tree wins.
size_t SharedExchange::CapacityFor(int ranks) {
  constexpr size_t kMostToRead = 16 << 10;
  return std::min(kLargestBlock, RoundUp(kMostToRead / ranks, kCacheLine));
}

size_t SharedExchange::SizeFor(int ranks) {
  return RoundUp(sizeof(Slot) + 2 * ranks * (sizeof(Slot) + CapacityFor(ranks)), PageSize());
}

SharedExchange* SharedExchange::OpenIfDue(Communicator& comm) {
  constexpr int kCallsToPayOff = 16;
  if (comm.calls_without_exchange > kCallsToPayOff) return nullptr;  // It has been tried.
  if (++comm.calls_without_exchange <= kCallsToPayOff) return nullptr;
  btl::Network& network = runtime().network;
  const auto is_near = [&](int member) { return network.IsNear(member); };
  if (comm.is_inter() || comm.size() == 1 || comm.size() > kMostRanks ||
      !std::ranges::all_of(comm.group().members(), is_near)) {
    return nullptr;
  }
  // Each takes one of the process's mappings, of which the program must keep enough.
  if (std::ranges::count(Share(comm, int{open_exchanges < kMostOpen}), 0) != 0) return nullptr;
  // Without memory or mappings to spare, messages will do.
  const auto succeeds = [](FunctionRef<void()> step) {
    try {
      step();
      return true;
    } catch (const Failure&) {
      return false;
    }
  };
  uint64_t offset = 0;
  if (comm.rank() == 0) succeeds([&] { offset = network.node().Allocate(SizeFor(comm.size())); });
  BroadcastBytes(comm, WritableBytesOf(offset), 0);
  Ref<SharedExchange> exchange;
  const bool is_mapped =
      offset != 0 && succeeds([&] { exchange = Make<SharedExchange>(comm.group(), offset); });
  if (std::ranges::count(Share(comm, int{is_mapped}), 0) != 0) return nullptr;
  comm.exchange = Ref<Object>(exchange.get());
  return exchange.get();
}

SharedExchange::SharedExchange(const Group& group, uint64_t offset)
    : group_(&group),
      ranks_(group.size()),
      capacity_(CapacityFor(ranks_)),
      offset_(offset),
      memory_(runtime().network.node().Map(offset, SizeFor(ranks_))),
      slots_(reinterpret_cast<Slot*>(memory_.data())),
      long_blocks_(reinterpret_cast<std::byte*>(slots_ + 2 * ranks_ + 1)),
      scratch_(capacity_ * (2 + std::bit_width(static_cast<unsigned>(ranks_)))) {
  ++open_exchanges;
  for (const int member : group.members())
    bells_.push_back(&runtime().network.node().slot(member).bell);
}

SharedExchange::~SharedExchange() {
  --open_exchanges;
  if (++departures() == static_cast<uint32_t>(ranks_))
    runtime().network.node().Free(offset_, memory_.size());
}

[[gnu::hot]] bool SharedExchange::PublishAndWait(uint32_t size) {
  Slot* const slots = &slots_[IndexOf(0)];
  Slot& own = slots[rank_];
  own.size = size;
  own.round.store(round_, std::memory_order_release);
  runtime().PollNowAndThen();
  bool all_agree = size != kNoBlock;
  int next = all_agree ? 0 : ranks_;
  WaitUntil([&] {
    for (; next < ranks_; ++next) {
      if (&slots[next] == &own) continue;
      if (slots[next].round.load(std::memory_order_acquire) != round_) return false;
      const uint32_t theirs = slots[next].size;
      all_agree =
          all_agree && (theirs == size || ((theirs & size & kUneven) != 0 && theirs != kNoBlock));
    }
    return true;
  });
  // The last to come never sleeps, but does not know that it is the last.
  for (Doorbell* bell : bells_) bell->Ring();
  return all_agree;
}

}  // namespace limpid::mpi::coll

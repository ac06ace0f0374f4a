#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "base/bytes.h"
#include "base/descriptor.h"
#include "base/futex.h"
#include "btl/sm/assist_mailbox.h"
#include "btl/sm/processor_claim.h"
#include "job/job.h"
#include "job/parameters.h"

namespace limpid::btl::sm {

// What the ranks of a host share: one anonymous file that holds a slot for each rank, then the
// rings, then whatever is allocated later. Its pages cost memory only once they are touched, and
// it vanishes with the last rank.
class Node : Pinned {
 public:
  // Written once, before the start-up barrier.
  struct RankInfo {
    std::array<char, 48> library;
    uint64_t ring_size;
    Address own_address;  // Where the info is in its rank, to try cross-memory attach on.
    pid_t process;
    bool tracks_definedness;
    bool allows_attach;
  };

  struct RankSlot {
    RankInfo info;
    alignas(kCacheLine) Doorbell bell;
    std::atomic<bool> has_new_sender;
    std::atomic<bool> is_gone;
    alignas(kCacheLine) Doorbell helper_bell;
    std::atomic<bool> attended;  // A thread is waiting in the library, so the helper may sleep on.
    AssistMailbox mailbox;
    alignas(2 * kCacheLine) Mutex accumulating;  // Into its private memory.
  };

  // Collective over the job.
  Node(Job& job, const Parameters& parameters);
  ~Node() { slot(rank_).is_gone = true; }

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_whole_job() const { return std::ssize(seats_) == size_; }

  // A rank's seat is its place among the ranks of its host. Other methods take only ranks of this
  // host, by their ranks in the job.
  bool Contains(int process) const { return process < std::ssize(seats_) && seats_[process] >= 0; }
  int SeatOf(int rank) const { return seats_[rank]; }
  int RankIn(int seat) const { return ranks_[seat]; }

  bool is_oversubscribed() const { return size_ > processors_; }
  int ranks_per_processor() const { return size_ / processors_; }
  ProcessorClaim::Claims& claims() const;
  RankSlot& slot(int rank) const { return slots_[SeatOf(rank)]; }

  void Wake(int rank) const { slot(rank).bell.Ring(); }
  void WakeEvenOutsideLibrary(int rank) const;

  // The ranks that have newly opened their ring to `rank`, a bit for each seat.
  std::span<std::atomic<uint64_t>> senders(int rank) const;
  // For what a rank's assist request has beyond the mailbox.
  static constexpr size_t kStagingSize = 96 << 10;
  std::byte* staging(int rank) const { return staging_ + SeatOf(rank) * kStagingSize; }

  // A rank that polls only now and then is asked for little things ever more seldom.
  struct Luck {
    uint8_t failures;  // In a row.
    uint8_t abstentions;
  };
  Luck& luck_with(int rank) { return luck_[SeatOf(rank)]; }

  size_t ring_size() const { return ring_size_; }
  Mapping MapRing(int sender, int receiver) const;
  Mapping MapInboundRings() const;

  // Zeroed memory that any rank can Map, named by its offset. Sizes are multiples of a page.
  uint64_t Allocate(size_t size);
  void Free(uint64_t offset, size_t size);
  Mapping Map(uint64_t offset, size_t size) const { return {file_, offset, size}; }

  // Whether CrossMemoryCopy works with any `process`. Never if either side is under Memcheck, which
  // cannot see such a copy.
  bool CanAttach(int process);

 private:
  struct Header;
  enum class Attach : uint8_t { kUntried, kWorks, kFails };

  void OpenFile(Job& job);
  void GrowTo(uint64_t size);
  void Introduce(const Job& job, const Parameters& parameters);
  void RequireLikeFirstRank() const;
  uint64_t RingOffset(int sender_seat, int receiver_seat) const;
  size_t words_per_set() const { return (size_ + 63) / 64; }

  const int rank_;
  const int size_;
  const std::vector<int>& ranks_;
  std::vector<int> seats_;
  const size_t ring_size_;
  Descriptor file_;
  Mapping control_;
  Header* header_ = nullptr;
  RankSlot* slots_ = nullptr;
  std::byte* staging_ = nullptr;
  int processors_ = 1;
  std::vector<Attach> attach_;
  std::vector<Luck> luck_;
};

}  // namespace limpid::btl::sm

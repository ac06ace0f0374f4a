#include "btl/sm/node.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <climits>

#include "base/build.h"
#include "base/error.h"
#include "base/processor_quota.h"
#include "btl/sm/cross_memory_copy.h"
#include "job/launch_protocol.h"
#include "memchecker/shadow.h"

namespace limpid::btl::sm {
namespace {

// A line is cheaper to write once it has left the reader's cache, so a long ring is faster. Few
// ranks can afford that.
size_t RingSize(const Parameters& parameters, int ranks) {
  constexpr size_t kForAllPeers = 2 << 20;
  constexpr size_t kLongest = 1 << 20;
  size_t size = parameters.Size(Parameter::kRingSize);
  if (!kChecked && parameters.IsDefault(Parameter::kRingSize) && ranks > 1)
    size = std::clamp(kForAllPeers / (ranks - 1), size, kLongest);
  return RoundUp(size, PageSize());
}

}  // namespace

struct alignas(Node::RankSlot) Node::Header {
  std::atomic<uint64_t> allocated;
  std::array<std::atomic<uint64_t>, CPU_SETSIZE / 64> processors;  // That any rank may run on.
  ProcessorClaim::Claims claims;
};

Node::Node(Job& job, const Parameters& parameters)
    : rank_(job.rank()),
      size_(static_cast<int>(job.ranks_on_this_host().size())),
      ranks_(job.ranks_on_this_host()),
      seats_(job.size(), -1),
      ring_size_(RingSize(parameters, size_)),
      attach_(size_),
      luck_(size_) {
  for (int seat = 0; seat < size_; ++seat) seats_[ranks_[seat]] = seat;
  OpenFile(job);
  const size_t per_rank = sizeof(RankSlot) + words_per_set() * sizeof(uint64_t);
  const size_t before_staging = RoundUp(sizeof(Header) + size_ * per_rank, PageSize());
  control_ = Map(0, RoundUp(before_staging + size_ * kStagingSize, PageSize()));
  staging_ = control_.data() + before_staging;
  GrowTo(RingOffset(0, size_));
  header_ = reinterpret_cast<Header*>(control_.data());
  slots_ = reinterpret_cast<RankSlot*>(header_ + 1);
  Introduce(job, parameters);
  job.Barrier();
  RequireLikeFirstRank();
  int processors = 0;
  for (const auto& word : header_->processors) processors += std::popcount(word.load());
  // Spinning would use up a quota as it would a core.
  processors_ = std::clamp(processors, 1, ProcessorQuota().value_or(INT_MAX));
}

// Our launcher passes the file down. Under another, a host's first rank makes it for the rest.
void Node::OpenFile(Job& job) {
  file_ = TakeInheritedDescriptor(launch::kSharedMemoryDescriptor);
  if (file_.is_open()) return;
  const int first = ranks_.front();
  const std::string key = Cat("limpid-memory-", first);
  if (rank_ == first) {
    file_ = Descriptor(memfd_create("limpid", MFD_CLOEXEC));
    if (!file_.is_open()) FailWithErrno("create shared memory");
    if (size_ > 1) job.Put(key, Cat("/proc/", getpid(), "/fd/", file_.get()));
  }
  job.Barrier();
  if (rank_ == first) return;
  const std::string path = job.Get(first, key);
  file_ = Descriptor(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file_.is_open()) FailWithErrno(Cat("open the shared memory of rank ", first, ", ", path));
}

void Node::GrowTo(uint64_t size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
    Fail("shared memory needs a sparse file of ", size, " bytes, but the limit on file size is ",
         limit.rlim_cur, "; raise it with ulimit -f");
  }
  // Unlike ftruncate, this never shrinks what another rank has just grown.
  if (fallocate(file_.get(), 0, static_cast<off_t>(size - 1), 1) != 0) {
    FailWithErrno("grow shared memory");
  }
}

void Node::Introduce(const Job& job, const Parameters& parameters) {
  RankInfo& info = slot(rank_).info;
  LibraryName().copy(info.library.data(), info.library.size() - 1);
  info.ring_size = ring_size_;
  info.own_address = AddressOf(&info);
  info.process = getpid();
  info.tracks_definedness = memchecker::Tracking();
  const bool is_chaotic = kChecked && !parameters.IsDefault(Parameter::kChaosSeed);
  info.allows_attach = !memchecker::Tracking() && !is_chaotic &&
                       parameters.Includes(Parameter::kBtl, "sm") &&
                       parameters.Text(Parameter::kSingleCopy) == "cma";
  // Where Yama restricts attaching, this admits the launcher's descendants and nobody else.
  if (info.allows_attach && size_ > 1) prctl(PR_SET_PTRACER, job.launcher_process(), 0, 0, 0);

  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  const auto words = std::bit_cast<std::array<uint64_t, CPU_SETSIZE / 64>>(allowed);
  for (size_t i = 0; i < words.size(); ++i) header_->processors[i] |= words[i];
}

void Node::RequireLikeFirstRank() const {
  const RankInfo& mine = slot(rank_).info;
  const RankInfo& first = slots_[0].info;
  if (mine.library != first.library) {
    Fail("it runs Limpid ", mine.library.data(), ", but rank ", ranks_[0], " runs ",
         first.library.data(), "; all ranks need the same library");
  }
  if (mine.ring_size != first.ring_size) {
    Fail("btl_sm_ring_size is ", mine.ring_size, " on rank ", rank_, ", but ", first.ring_size,
         " on rank ", ranks_[0], "; all ranks need the same value");
  }
}

ProcessorClaim::Claims& Node::claims() const { return header_->claims; }

void Node::WakeEvenOutsideLibrary(int rank) const {
  std::atomic_thread_fence(std::memory_order_seq_cst);  // Pairs with the end of a wait.
  Wake(rank);
  if (!slot(rank).attended.load()) slot(rank).helper_bell.Ring();
}

std::span<std::atomic<uint64_t>> Node::senders(int rank) const {
  auto* sets = reinterpret_cast<std::atomic<uint64_t>*>(slots_ + size_);
  return {sets + SeatOf(rank) * words_per_set(), words_per_set()};
}

uint64_t Node::RingOffset(int sender_seat, int receiver_seat) const {
  return control_.size() +
         (static_cast<uint64_t>(receiver_seat) * size_ + sender_seat) * ring_size_;
}

Mapping Node::MapRing(int sender, int receiver) const {
  return Map(RingOffset(SeatOf(sender), SeatOf(receiver)), ring_size_);
}

Mapping Node::MapInboundRings() const {
  return Map(RingOffset(0, SeatOf(rank_)), size_ * ring_size_);
}

uint64_t Node::Allocate(size_t size) {
  const uint64_t offset = RingOffset(0, size_) + header_->allocated.fetch_add(size);
  GrowTo(offset + size);
  return offset;
}

void Node::Free(uint64_t offset, size_t size) {
  fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(size));
}

bool Node::CanAttach(int process) {
  if (!Contains(process)) return false;
  Attach& attach = attach_[SeatOf(process)];
  if (attach == Attach::kUntried) {
    const RankInfo& info = slot(process).info;
    bool works = info.allows_attach && slot(rank_).info.allows_attach;
    if (works) {
      // In another PID namespace the number is some other process, hence the comparison.
      RankInfo copy{};
      CrossMemoryCopy probe(info.process, CrossMemoryCopy::Direction::kRead);
      probe.Add(WritableBytesOf(copy), info.own_address);
      works = probe.Finish() && copy.own_address == info.own_address &&
              copy.process == info.process && (process == rank_ || info.process != getpid());
    }
    attach = works ? Attach::kWorks : Attach::kFails;
  }
  return attach == Attach::kWorks;
}

}  // namespace limpid::btl::sm

#include "check/rma/shared_clock.h"

#include "check/per_runtime.h"
#include "check/rank_clock.h"
#include "mpi/coll/internal.h"
#include "osc/window.h"

namespace limpid::check::rma {
namespace {

struct SharedClocks {
  explicit SharedClocks(const mpi::Runtime& /*runtime*/) {}

  List<SharedClock> all;
};

constexpr size_t kClockBytes = VectorClock::kMaxRanks * sizeof(VectorClock::Time);

size_t MemorySize() { return RoundUp(kClockBytes + 1, PageSize()); }

[[gnu::constructor]] void Subscribe() {
  mpi::events::runtime_created.Subscribe(PerRuntime<SharedClocks>::Create);
  osc::events::window_created.Subscribe([](osc::Window& win) {
    if (win.memory.flavor() == MPI_WIN_FLAVOR_SHARED) win.exposure().annex->Get<SharedClock>(win);
  });
}

}  // namespace

SharedClock::SharedClock(osc::Window& win) : window_(win) {
  btl::sm::Node& node = mpi::runtime().network.node();
  mpi::coll::AtRoot(win.comm(), 0, [&] { owned_offset_ = node.Allocate(MemorySize()); });
  memory_ = node.Map(mpi::coll::Share(win.comm(), owned_offset_).front(), MemorySize());
  PerRuntime<SharedClocks>::Get().all.PushBack(link_);
}

SharedClock::~SharedClock() {
  if (owned_offset_ != 0) mpi::runtime().network.node().Free(owned_offset_, memory_.size());
}

SharedClock* SharedClock::Of(osc::Window& win) { return win.exposure().annex->Find<SharedClock>(); }

void SharedClock::ReadThoseInEpoch(void (*take)(std::span<const VectorClock::Time>)) {
  PerRuntime<SharedClocks>::Get().all.ForEach([&](const SharedClock& clock) {
    if (clock.window_.epochs.is_passive()) take(clock.Read().times());
  });
}

std::span<std::atomic<VectorClock::Time>> SharedClock::times() const {
  return {reinterpret_cast<std::atomic<VectorClock::Time>*>(memory_.data()),
          static_cast<size_t>(
              std::min(mpi::runtime().job.size() * LanesOfEachRank(), VectorClock::kMaxRanks))};
}

std::atomic<bool>& SharedClock::has_operations() const {
  return *reinterpret_cast<std::atomic<bool>*>(memory_.data() + kClockBytes);
}

void SharedClock::Merge(const VectorClock& clock) {
  int rank = 0;
  for (std::atomic<VectorClock::Time>& shared : times()) {
    const VectorClock::Time time = clock[rank++];
    for (auto known = shared.load(); known < time && !shared.compare_exchange_weak(known, time);) {
    }
  }
}

VectorClock SharedClock::Read() const {
  VectorClock clock;
  for (int rank = static_cast<int>(times().size()); rank-- > 0;) clock.Raise(rank, times()[rank]);
  return clock;
}

}  // namespace limpid::check::rma

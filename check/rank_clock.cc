#include "check/rank_clock.h"

#include "check/per_runtime.h"
#include "memchecker/watch/protocol.h"
#include "memchecker/watching.h"

namespace limpid::check {
namespace {

using memchecker::Watching;
using watch::Ask;
using watch::Request;
using Times = std::span<const VectorClock::Time>;

static_assert(VectorClock::kMaxRanks == watch::kClockSize &&
              VectorClock::kNever == watch::kPending);

int Stride(const Job& job) { return std::min(job.size(), VectorClock::kMaxRanks); }

int LanesFor(const Job& job) {
  return Watching() ? std::min<int>(watch::kMostLanes, VectorClock::kMaxRanks / Stride(job)) : 1;
}

struct Clocks {
  explicit Clocks(const mpi::Runtime& runtime) : rank(runtime.job.rank()) {
    const Job& job = runtime.job;
    if (Watching()) Ask(Request::kStart, rank % Stride(job), Stride(job), LanesFor(job));
  }

  const int rank;
  VectorClock now;  // Under --races, the latest copy.
  VectorClock of_windows;
  bool are_all_window_calls = false;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_window_call = false;

Clocks& All() { return PerRuntime<Clocks>::Get(); }

void CatchUpWithWindows() {
  if (is_window_call || All().are_all_window_calls) Acquire(All().of_windows.times());
}

const VectorClock& Read(bool of_all) {
  std::array<VectorClock::Time, watch::kClockSize> times;
  const size_t size = Ask(Request::kReadClock, AddressOf(times.data()), of_all ? 1 : 0);
  return All().now = VectorClock::FromBytes(std::as_bytes(std::span(times).first(size)));
}

[[gnu::constructor]] void Subscribe() {
  mpi::events::runtime_created.Subscribe(PerRuntime<Clocks>::Create);
  memchecker::call_ending.Subscribe([] {
    if (mpi::Runtime::instance != nullptr) CatchUpWithWindows();
    is_window_call = false;
  });
}

}  // namespace

const VectorClock& OwnClock() {
  if (!Watching()) return All().now;
  CatchUpWithWindows();
  return Read(false);
}

int OwnIndex() { return Watching() ? static_cast<int>(Ask(Request::kOwnIndex)) : All().rank; }

int LanesOfEachRank() { return LanesFor(mpi::runtime().job); }

const VectorClock& ClockOfRank() { return Watching() ? Read(true) : All().now; }

Moment Tick() {
  Clocks& all = All();
  if (!Watching()) {
    all.now.Raise(all.rank, std::min(all.now[all.rank] + 1, VectorClock::kLatest));
    return {all.rank, all.now[all.rank]};
  }
  watch::Moment ticked{};
  Ask(Request::kTick, AddressOf(&ticked));
  const Moment moment{static_cast<int>(ticked.index), ticked.time};
  if (is_window_call) all.of_windows.Raise(moment.index, moment.time);
  return moment;
}

void Acquire(Times times) {
  if (Watching()) {
    Ask(Request::kMergeClock, AddressOf(times.data()), times.size());
  } else {
    All().now.Merge(times);
  }
}

void AcquireNews(Times times) {
  if (!Watching()) {
    Acquire(times);
    return;
  }
  Ask(Request::kMergeNews, AddressOf(times.data()), times.size());
  NoteMessageSent();
}

// A third rank may be what orders two by a file.
void NoteMessageSent() {
  if (Watching() && mpi::runtime().job.size() > 2) Ask(Request::kNoteContact);
}

void AcquireFromTarget(Times times) { (Watching() ? All().of_windows : All().now).Merge(times); }

void JoinWindowCall(bool of_later_calls_too) {
  is_window_call = true;
  All().are_all_window_calls = All().are_all_window_calls || of_later_calls_too;
}

bool KnowsButForLanes(const VectorClock& clock, Moment moment) {
  const int stride = Stride(mpi::runtime().job);
  for (int index = moment.index % stride; index < std::ssize(clock.times()); index += stride) {
    if (clock[index] >= moment.time) return true;
  }
  return false;
}

}  // namespace limpid::check

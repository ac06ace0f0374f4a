#include "check/rma/origin.h"

#include <map>

#include "check/happens_before.h"
#include "check/peer_stacks.h"
#include "check/rma/notes.h"
#include "check/rma/relay.h"
#include "memchecker/watching.h"
#include "mpi/runtime/runtime.h"
#include "osc/window.h"

namespace limpid::check::rma {
namespace {

using osc::Window;

struct Told {
  VectorClock clock;
  std::optional<uint16_t> lane;
  bool is_adopted = false;         // Whether the target has made that clock its own. Relay only.
  std::array<bool, 2> has_open{};  // By whether the accesses fetch.
};

std::map<int, Told>& TargetsOf(Window& win) {
  return win.exposure().annex->Get<std::map<int, Told>>();
}

bool IsRelayed(Window& win) { return !win.exposure().applies_accesses; }

constexpr size_t kLongestBody = 4096;

void Send(Window& win, int target, Note kind, ConstBytes body = {}, bool confirms = false) {
  std::array<std::byte, 1 + kLongestBody> storage;
  CopyBytes(btl::WriteHeader(storage.data(), kind), body);
  const ConstBytes note = Bytes(storage).first(1 + body.size());
  if (IsRelayed(win)) {
    Relay(win, target, note, confirms);
  } else {
    win.engine().SendNote(target, note, confirms);
  }
}

void TellClock(Window& win, int target, Told& told) {
  if (memchecker::Watching() && std::exchange(told.lane, OwnIndex()) != OwnIndex())
    Send(win, target, Note::kLane, BytesOf(static_cast<uint16_t>(OwnIndex())));
  const VectorClock& clock = OwnClock();
  if (told.clock == clock) return;
  told.clock = clock;
  told.is_adopted = false;
  Send(win, target, Note::kClock, told.clock.bytes());
}

// Whoever learns of the completion must find the target knowing it, so it is confirmed.
void TellCompletion(Window& win, int target, Told& told, bool of_fetches_only) {
  if (!told.has_open[1] && (of_fetches_only || !told.has_open[0])) return;
  told.has_open = {of_fetches_only && told.has_open[0], false};
  Tick();
  TellClock(win, target, told);
  Send(win, target, of_fetches_only ? Note::kFetchesCompleted : Note::kCompleted, {}, true);
}

bool IsPassiveAtomic(const osc::Access& access) {
  return access.annotation->mode != osc::Annotation::Mode::kActive && access.effect.is_atomic();
}

[[gnu::noinline]] void RelayAccess(Window& win, const osc::Access& access, Told& told) {
  std::array<std::byte, kLongestBody> body;
  std::byte* const first =
      btl::WriteHeader(body.data(), RelayedAccess{access.effect, *access.annotation});
  std::byte* next = first;
  const auto flush = [&](bool confirms) {
    Send(win, access.rank, Note::kAccess, {body.data(), std::exchange(next, first)}, confirms);
  };
  access.target.Walk(0, access.size, [&](const mpi::Blocks& blocks) {
    if (next + sizeof blocks > body.data() + body.size()) flush(false);
    next = btl::WriteHeader(next, blocks);
  });
  // Whoever sees the effect of a passive access must find that the target has this rank's clock.
  const bool is_seen =
      IsPassiveAtomic(access) ||
      (access.annotation->mode != osc::Annotation::Mode::kActive && access.effect.has_operand());
  const int process = win.comm().group().Process(access.rank);
  const bool confirms = (is_seen && (!told.is_adopted || memchecker::Watching())) ||
                        mpi::runtime().network.endpoint(process).has_backlog();
  flush(confirms);
  if (confirms) AwaitRelay();
  told.is_adopted = told.is_adopted || is_seen;
}

void OnIssuing(Window& win, osc::Access& access) {
  preparing_access(access);
  access.annotation->mark = Export(win.comm().group().Process(access.rank), CurrentStack());
  Told& told = TargetsOf(win)[access.rank];
  TellClock(win, access.rank, told);
  told.has_open[access.effect.fetches] = true;
  if (IsRelayed(win)) RelayAccess(win, access, told);
}

void OnIssued(Window& win, const osc::Access& access) {
  // Another thread may have completed the first pieces.
  TargetsOf(win)[access.rank].has_open[access.effect.fetches] = true;
  if (access.annotation->has_request != 0) Tick();
  if (!IsRelayed(win) || !IsPassiveAtomic(access) || access.effect.fetches == 0) return;
  Send(win, access.rank, Note::kClockWanted, {}, true);
  AwaitRelay();
}

void OnCompleting(Window& win, osc::RankSpan span, bool remotely) {
  JoinWindowCall();
  std::map<int, Told>& targets = TargetsOf(win);
  for (auto entry = targets.lower_bound(span.begin);
       entry != targets.end() && entry->first < span.end; ++entry)
    TellCompletion(win, entry->first, entry->second, !remotely);
  if (IsRelayed(win)) AwaitRelay();
}

void RelayLock(Window& win, int target, Note kind, osc::LockType type) {
  if (!IsRelayed(win)) return;
  Send(win, target, kind, BytesOf(type), true);
  AwaitRelay();
}

void OnUnlocking(Window& win, int target, osc::LockType type) {
  Told& told = TargetsOf(win)[target];
  TellCompletion(win, target, told, false);
  TellClock(win, target, told);
  RelayLock(win, target, Note::kUnlocking, type);
}

[[gnu::constructor]] void Subscribe() {
  osc::events::access_issuing.Subscribe(OnIssuing);
  osc::events::access_issued.Subscribe(OnIssued);
  osc::events::accesses_completing.Subscribe(OnCompleting);
  osc::events::lock_acquired.Subscribe([](Window& win, int target, osc::LockType type) {
    RelayLock(win, target, Note::kLocked, type);
  });
  osc::events::lock_releasing.Subscribe(OnUnlocking);
}

}  // namespace

void TellClock(Window& win, int target) { TellClock(win, target, TargetsOf(win)[target]); }

}  // namespace limpid::check::rma

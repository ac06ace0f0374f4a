#include "check/rma/target.h"

#include <map>

#include "base/hash.h"
#include "check/peer_stacks.h"
#include "check/per_runtime.h"
#include "check/rma/notes.h"
#include "osc/window.h"

namespace limpid::check::rma {
namespace {

using osc::events::Origin;

struct OriginState {
  int index;  // In the clock, of the thread that has last told it.
  VectorClock clock = {};
  std::array<mpi::Ref<Completion>, 2> open = {};  // By whether the accesses fetch.
};

struct Windows {
  explicit Windows(const mpi::Runtime& /*runtime*/) {}

  List<TargetWindow> open;
  uint64_t made = 0;
  // Of the access that is arriving. Nothing polls meanwhile.
  Use use{};
  const VectorClock* clock = nullptr;
  std::vector<mpi::Blocks> places;
};

Windows& All() { return PerRuntime<Windows>::Get(); }

OriginState& StateOf(const Origin& origin) {
  auto& states = origin.exposure.annex->Get<std::map<int, OriginState>>();
  auto known = states.find(origin.process);
  if (known == states.end()) known = states.try_emplace(origin.process, origin.process).first;
  return known->second;
}

Use UseFor(const Origin& origin, OriginState& state, const osc::Effect& effect,
           const osc::Annotation& annotation) {
  mpi::Ref<Completion>& open = state.open[effect.fetches != 0];
  if (!open) open = mpi::Make<Completion>();
  Use use{.rank = origin.process,
          .effect = effect,
          .stack = annotation.mark,
          .element_size = std::max<uint32_t>(1, annotation.element_size),
          .completed = open};
  if (annotation.mode == osc::Annotation::Mode::kActive)
    use.active_epoch = TargetOf(origin.exposure).EpochAfter(annotation.fences);
  if (annotation.has_request != 0 && effect.fetches != 0) {  // We will not hear of its end.
    use.completed = mpi::Make<Completion>(
        Moment{state.index, std::min(state.clock[state.index] + 1, VectorClock::kLatest)});
  }
  return use;
}

RemoteAccess Arriving(const Origin& origin, const osc::Annotation& annotation, ConstBytes operand) {
  return {origin, annotation, All().use, *All().clock, All().places, operand};
}

// Returns whether it is refused.
bool Enter(const Origin& origin, const osc::Effect& effect, const osc::Annotation& annotation,
           ConstBytes operand) {
  OriginState& state = StateOf(origin);
  All().use = UseFor(origin, state, effect, annotation);
  All().clock = &state.clock;
  const RemoteAccess access = Arriving(origin, annotation, operand);
  bool is_refused = false;
  access_seeks_entry(access, is_refused);
  if (is_refused) return true;
  access_entering(access);
  access_entered(access);
  access_takes_effect(access);
  return false;
}

void OnArrival(osc::events::Arrival& arrival) {
  All().places.clear();
  arrival.memory.Walk(arrival.offset, arrival.size,
                      [](const mpi::Blocks& blocks) { All().places.push_back(blocks); });
  arrival.is_refused = Enter(arrival.origin, arrival.effect, arrival.annotation, arrival.operand);
}

void OnRelayedAccess(const Origin& origin, btl::Reader& reader) {
  const auto access = reader.Read<RelayedAccess>();
  All().places.clear();
  while (!reader.empty()) {
    mpi::Blocks& blocks = All().places.emplace_back(reader.Read<mpi::Blocks>());
    blocks.address += origin.exposure.base;
  }
  Enter(origin, access.effect, access.annotation, {});
}

void Complete(const Origin& origin, bool fetches) {
  OriginState& state = StateOf(origin);
  const mpi::Ref<Completion> completion = std::exchange(state.open[fetches], {});
  if (!completion) return;
  completion->moment = {state.index, state.clock[state.index]};
  accesses_completed(*completion);
}

void OnNote(const Origin& origin, ConstBytes note) {
  btl::Reader reader(note);
  const auto kind = reader.Read<Note>();
  if (kind >= Note::kAccess && origin.exposure.applies_accesses)
    Fail("an origin sent a note that is not due");
  switch (kind) {
    case Note::kClock:
      StateOf(origin).clock.Read(reader.rest());
      break;
    case Note::kLane:
      StateOf(origin).index = reader.Read<uint16_t>();
      break;
    case Note::kCompleted:
      Complete(origin, false);
      [[fallthrough]];
    case Note::kFetchesCompleted:
      Complete(origin, true);
      break;
    case Note::kAccess:
      OnRelayedAccess(origin, reader);
      break;
    case Note::kLocked:
      osc::events::lock_granted(origin, reader.Read<osc::LockType>());
      break;
    case Note::kUnlocking:
      osc::events::lock_returned(origin, reader.Read<osc::LockType>());
      break;
    case Note::kClockWanted:
      clock_wanted(origin);
      break;
    case Note::kConflict:
      conflict_passed(origin, reader.rest());
      break;
  }
}

[[gnu::constructor]] void Subscribe() {
  mpi::events::runtime_created.Subscribe(PerRuntime<Windows>::Create);
  osc::events::exposure_opened.Subscribe([](osc::Exposure& exposure) { TargetOf(exposure); });

  osc::events::posting.Subscribe([](osc::Window& win, int) { ++TargetOf(win.exposure()).posts; });
  osc::events::origin_note_arrived.Subscribe(OnNote);
  osc::events::access_arrived.Subscribe(OnArrival);
  osc::events::access_applied.Subscribe([](const osc::events::Arrival& arrival) {
    if (All().use.is_write())
      write_applied(Arriving(arrival.origin, arrival.annotation, arrival.operand));
  });
}

}  // namespace

std::vector<Bytes> RemoteAccess::Ranges() const {
  std::vector<Bytes> ranges;
  for (const mpi::Blocks& blocks : places)
    blocks.ForEach([&](Bytes one) { ranges.push_back(one); });
  return ranges;
}

TargetWindow::TargetWindow(osc::Exposure& its_exposure)
    : exposure(its_exposure), serial(++All().made), created(CurrentStack()) {
  All().open.ForEach([&](TargetWindow& other) {
    if (exposure.is_dynamic || other.exposure.is_dynamic ||
        (memory.begin() < other.memory.end() && other.memory.begin() < memory.end())) {
      sharers.insert(&other);
      other.sharers.insert(this);
    }
  });
  All().open.PushBack(link);
}

TargetWindow::~TargetWindow() {
  for (TargetWindow* other : sharers) other->sharers.erase(this);
}

uint64_t TargetWindow::EpochAfter(uint32_t fences) const {
  return Mix(Mix(serial, fences), posts) | 1;
}

TargetWindow& TargetOf(osc::Exposure& exposure) {
  return exposure.annex->Get<TargetWindow>(exposure);
}

const List<TargetWindow>& OpenWindows() { return All().open; }

const VectorClock& ClockOf(const Origin& origin) { return StateOf(origin).clock; }

Site SiteOf(const Use& use) {
  return use.is_store || use.is_operand ? limpid::SiteOf(use.stack)
                                        : SiteOfPeer(use.rank, use.stack);
}

}  // namespace limpid::check::rma

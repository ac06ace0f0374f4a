// The loads and stores of two ranks in a shared window must not race. The ranks' tools share their
// history of it. Only the rank that made an access knows its stack, so the one that finds a
// conflict passes it on to the other.

#include <map>
#include <tuple>

#include "check/accesses/suspects.h"
#include "check/happens_before.h"
#include "check/peer_stacks.h"
#include "check/rma/notes.h"
#include "check/rma/races.h"
#include "check/rma/relay.h"
#include "check/rma/target.h"
#include "memchecker/watching.h"
#include "mpi/coll/internal.h"
#include "mpi/runtime/runtime.h"
#include "osc/window.h"

namespace limpid::check::accesses {
namespace {

// The finder's half of a conflict, with the other's access.
struct Passed {
  Access yours;
  Access mine;
  uint64_t offset;
  StackId stack;  // As exported.
  uint16_t is_ordered_but_for_lanes;
  uint16_t had_contact;
};

class SharedHistory;
[[gnu::init_priority(201)]] List<SharedHistory> histories;

class SharedHistory : Pinned {
 public:
  // Collective.
  explicit SharedHistory(osc::Window& win) : window_(win), data_(win.memory.shared_data()) {
    btl::sm::Node& node = mpi::runtime().network.node();
    const size_t size =
        sizeof(watch::SharedShadow) + watch::kShadowFactor * RoundUp(data_.size(), PageSize());
    mpi::coll::AtRoot(win.comm(), 0, [&] { owned_offset_ = node.Allocate(size); });
    memory_ = node.Map(mpi::coll::Share(win.comm(), owned_offset_).front(), size);
    watch::Ask(Request::kWatch, AddressOf(data_.data()), data_.size(), AddressOf(memory_.data()));
    histories.PushBack(link_);
  }

  ~SharedHistory() {
    watch::Ask(Request::kUnwatch, AddressOf(data_.data()), data_.size());
    if (owned_offset_ != 0) mpi::runtime().network.node().Free(owned_offset_, memory_.size());
  }

  bool Has(Address address) const { return address - AddressOf(data_.data()) < data_.size(); }

  Address AddressAt(uint64_t offset) const { return AddressOf(data_.data()) + offset; }

  void Keep(const Conflict& conflict) {
    const Access& peer = conflict.peer;
    kept_.try_emplace(
        {StackOf(conflict.access), peer.index, peer.site.callers, peer.site.instruction}, conflict);
  }

  void PassOn() {
    const mpi::Group& group = window_.comm().group();
    for (const auto& [key, conflict] : std::exchange(kept_, {})) {
      if (!conflict.access.Has(Access::kStore) && HasPolled(conflict.access, conflict.address))
        continue;
      const int process = conflict.peer.index % mpi::runtime().job.size();
      const Passed passed{conflict.peer,
                          conflict.access,
                          conflict.address - AddressOf(data_.data()),
                          Export(process, StackOf(conflict.access)),
                          conflict.is_ordered_but_for_lanes,
                          conflict.had_contact};
      std::array<std::byte, 1 + sizeof passed> note;
      btl::WriteHeader(btl::WriteHeader(note.data(), rma::Note::kConflict), passed);
      rma::Relay(window_, std::ranges::find(group.members(), process) - group.members().begin(),
                 note, true);
    }
    rma::AwaitRelay();
  }

 private:
  osc::Window& window_;
  const ConstBytes data_;
  uint64_t owned_offset_ = 0;  // Only on the rank that frees it.
  Mapping memory_;
  std::map<std::tuple<StackId, uint16_t, uint32_t, uint32_t>, Conflict> kept_;
  Link<SharedHistory> link_{this};
};

void OnConflict(const Conflict& conflict) {
  const auto& [access, peer] = std::tie(conflict.access, conflict.peer);
  if (access.IsPoll(peer.Has(Access::kAtomic))) {
    NotePoll(conflict);
  } else if (!access.Has(Access::kAtomic) && !peer.Has(Access::kAtomic)) {
    // Otherwise it is a lock or a flag, which x86 also reads and releases by plain moves.
    SharedHistory* history =
        histories.Find([&](const SharedHistory& one) { return one.Has(conflict.address); });
    if (history != nullptr) history->Keep(conflict);
  }
}

void OnPassed(const osc::events::Origin& origin, ConstBytes note) {
  const auto [own, other, offset, stack, is_ordered_but_for_lanes, had_contact] =
      btl::Reader(note).Read<Passed>();
  const auto* history = origin.exposure.annex->Find<SharedHistory>();
  if (history == nullptr) Fail("a rank sent a note that is not due");
  Finding finding{Kind::kSharedWindowRace,
                  Cat("two ranks race at byte ", offset, " of a shared window"),
                  {StepOf(own), {RoleOf(other), SiteOfPeer(origin.process, stack)}}};
  if (!own.Has(Access::kStore) || !other.Has(Access::kStore) || had_contact != 0)
    finding.doubt = kDoubtOfOutside;
  if (is_ordered_but_for_lanes != 0) finding.doubt = kDoubtOfThreads;
  if (own.Has(Access::kStore)) {
    Report(finding);
  } else {
    Suspect(own, history->AddressAt(offset), finding);
  }
}

[[gnu::constructor]] void Subscribe() {
  if (!memchecker::DetectOwnTool()) return;
  osc::events::window_created.Subscribe([](osc::Window& win) {
    if (win.memory.flavor() != MPI_WIN_FLAVOR_SHARED || !rma::SearchesRaces(win.exposure())) return;
    win.exposure().annex->Get<SharedHistory>(win);
  });
  osc::events::window_freeing.Subscribe([](osc::Window& win) {
    if (auto* history = win.exposure().annex->Find<SharedHistory>()) history->PassOn();
  });
  osc::events::fence_entered.Subscribe([](osc::Window& win, int) {
    if (auto* history = win.exposure().annex->Find<SharedHistory>()) history->PassOn();
  });
  mpi::events::library_stopping.Subscribe(
      [] { histories.ForEach([](SharedHistory& history) { history.PassOn(); }); });
  osc::events::access_issuing.Subscribe([](osc::Window& win, osc::Access&) {
    if (win.exposure().annex->Find<SharedHistory>() == nullptr || win.size() == 1) return;
    NoteUnchecked(
        "races of an RMA operation on a shared window with loads and stores of other ranks than "
        "its target",
        rma::TargetOf(win.exposure()).created);
  });
  rma::conflict_passed.Subscribe(OnPassed);
  met_peer_access.Subscribe(OnConflict);
}

}  // namespace
}  // namespace limpid::check::accesses

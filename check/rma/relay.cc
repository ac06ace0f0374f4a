#include "check/rma/relay.h"

#include <map>

#include "btl/debug/recorder.h"
#include "check/per_runtime.h"
#include "mpi/coll/internal.h"
#include "osc/window.h"

namespace limpid::check::rma {
namespace {

// The note follows. An answer has a byte that says whether it confirms, and then a target's note.
struct Header {
  mpi::pml::Context window;
  uint64_t confirms;
};

class RelayStation final : btl::Listener {
 public:
  explicit RelayStation(mpi::Runtime& runtime) : network_(runtime.network) {
    btl::Recorder::Name(
        {{btl::tags::kRelayedNote, "check.note"}, {btl::tags::kRelayAnswer, "check.answer"}});
    for (const btl::Tag tag : {btl::tags::kRelayedNote, btl::tags::kRelayAnswer})
      network_.Listen(tag, this);
  }

  std::map<mpi::pml::Context, osc::Exposure*> windows;
  int64_t unconfirmed = 0;

 private:
  void OnFragment(int source, btl::Tag tag, ConstBytes fragment) override {
    btl::Reader reader(fragment);
    if (tag == btl::tags::kRelayAnswer) {
      unconfirmed -= reader.Read<uint8_t>();
      osc::events::target_note_arrived(reader.rest());
      return;
    }
    const auto header = reader.Read<Header>();
    const auto window = windows.find(header.window);
    if (window == windows.end()) Fail("rank ", source, " used a window that does not exist here");
    const auto answer = [&](uint8_t confirms, ConstBytes note) {
      network_.endpoint(source).Send(
          btl::tags::kRelayAnswer, sizeof confirms + note.size(),
          [&](std::byte* to) { CopyBytes(btl::WriteHeader(to, confirms), note); });
    };
    const auto send_note = [&](ConstBytes note) { answer(0, note); };
    osc::events::origin_note_arrived({*window->second, source, send_note}, reader.rest());
    if (header.confirms != 0) answer(1, {});
  }

  btl::Network& network_;
};

RelayStation& Station() { return PerRuntime<RelayStation>::Get(); }

class Registration : Pinned {
 public:
  explicit Registration(osc::Window& win) : key_(win.comm().context()) {
    Station().windows[key_] = &win.exposure();
  }
  ~Registration() { Station().windows.erase(key_); }

 private:
  const mpi::pml::Context key_;
};

void OnWindow(osc::Window& win) {
  if (win.exposure().applies_accesses) return;
  win.exposure().annex->Get<Registration>(win);
  if (win.size() > 1) mpi::runtime().progress.StartHelper();
  mpi::coll::Synchronize(win.comm());  // No note may arrive before that.
}

[[gnu::constructor]] void Subscribe() {
  mpi::events::runtime_created.Subscribe(PerRuntime<RelayStation>::Create);
  osc::events::window_created.Subscribe(OnWindow);
}

}  // namespace

void Relay(osc::Window& win, int target, ConstBytes note, bool confirms) {
  btl::Endpoint& endpoint = mpi::runtime().network.endpoint(win.comm().group().Process(target));
  const Header header{win.comm().context(), confirms ? 1U : 0U};
  Station().unconfirmed += confirms ? 1 : 0;
  endpoint.Send(btl::tags::kRelayedNote, sizeof header + note.size(),
                [&](std::byte* to) { CopyBytes(btl::WriteHeader(to, header), note); });
}

void AwaitRelay() {
  mpi::WaitUntil([] { return Station().unconfirmed == 0; });
}

}  // namespace limpid::check::rma

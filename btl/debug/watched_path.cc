// The debug build's path through an Endpoint and a Network.

#include "btl/debug/instruments.h"
#include "btl/network.h"

namespace limpid::btl {

bool Endpoint::TransmitWatched(Tag tag, size_t size, FunctionRef<void(std::byte*)> fill,
                               const TraceEvent* earlier_life) {
  Recorder& recorder = Instruments::Get().recorder;
  if (recorder.follows_lives()) return TransmitWithLife(tag, size, fill, earlier_life);
  return TransmitPlainly(tag, size, [&](std::byte* to) {
    // Reading a ring back would wait until its lines have come from the peer.
    alignas(uint64_t) std::array<std::byte, 512> near;
    const Bytes fragment(size <= near.size() ? near.data() : to, size);
    fill(fragment.data());
    recorder.Jot(false, peer_, tag, fragments_sent_, fragment);
    if (fragment.data() != to) CopyBytes(to, fragment);
  });
}

[[gnu::noinline]] bool Endpoint::TransmitWithLife(Tag tag, size_t size,
                                                  FunctionRef<void(std::byte*)> fill,
                                                  const TraceEvent* earlier_life) {
  std::byte* record = transport_.Reserve(peer_, memchecker::Tracking() ? 2 * size : size);
  if (record == nullptr) return false;
  Recorder& recorder = Instruments::Get().recorder;
  if (earlier_life == nullptr) earlier_life = recorder.TakeHandedOver();
  TraceEvent life =
      earlier_life != nullptr ? *earlier_life : recorder.Begin(false, peer_, tag, size);
  if (earlier_life == nullptr) recorder.Note(life, Recorder::Stage::kAllocated);
  {
    // Memory that a peer reads holds only defined bytes, so under Memcheck it is built apart.
    const Fragment apart = memchecker::Tracking() ? Fragment(pool_, size) : Fragment();
    if (memchecker::Tracking()) apart.SetHistory(life);
    const Bytes fragment = memchecker::Tracking() ? apart.bytes() : Bytes(record, size);
    fill(fragment.data());
    Recorder::Decode(life, tag, fragment);
    if (earlier_life == nullptr) recorder.Note(life, Recorder::Stage::kPacked);
    life.sequence = ++fragments_sent_;
    recorder.Note(life, Recorder::Stage::kSent);
    if (memchecker::Tracking() && !memchecker::IsDefined(fragment)) {
      if (peer_tracks_definedness_) {
        memchecker::ReadShadow(fragment, record + size);
        tag |= kShadowFollows;
        size *= 2;
      }
      memchecker::MarkDefined(fragment);
    }
    if (memchecker::Tracking()) CopyBytes(record, fragment);
    transport_.Commit(peer_, tag, size);
  }
  recorder.Note(life, Recorder::Stage::kReleased);
  return true;
}

bool Endpoint::PretendsToBeFull() {
  return Instruments::Get().chaos && Instruments::Get().chaos->IsQueueFull();
}

std::unique_ptr<TraceEvent> Endpoint::BeginQueuedLife(Tag tag, const Fragment& fragment) const {
  Recorder& recorder = Instruments::Get().recorder;
  if (!recorder.follows_lives()) return nullptr;
  const TraceEvent* earlier = recorder.TakeHandedOver();
  auto life = std::make_unique<TraceEvent>(
      earlier != nullptr ? *earlier : recorder.Begin(false, peer_, tag, fragment.bytes().size()));
  if (earlier == nullptr) {
    recorder.Note(*life, Recorder::Stage::kAllocated);
    recorder.Note(*life, Recorder::Stage::kPacked);
  }
  if (memchecker::Tracking()) fragment.SetHistory(*life);
  return life;
}

// A debugger can stop here.
[[gnu::noinline]] void Network::DispatchWatched(int source, Tag tag, ConstBytes record) {
  Recorder& recorder = Instruments::Get().recorder;
  if (recorder.follows_lives() || (tag & kShadowFollows) != 0) {
    DispatchWithLife(source, tag, record);
    return;
  }
  recorder.Jot(true, source, tag, ++*endpoint(source).fragments_received, record);
  Dispatch(source, tag, record);
}

[[gnu::noinline]] void Network::DispatchWithLife(int source, Tag tag, ConstBytes record) {
  const bool has_shadow = (tag & kShadowFollows) != 0;
  const size_t size = has_shadow ? record.size() / 2 : record.size();
  tag &= ~kShadowFollows;
  Recorder& recorder = Instruments::Get().recorder;
  TraceEvent life = recorder.Begin(true, source, tag, size);
  life.sequence = ++*endpoint(source).fragments_received;
  Recorder::Decode(life, tag, record.first(size));
  recorder.Note(life, Recorder::Stage::kReceived);
  {
    // Listeners get a private copy: memory that a peer writes must never be poisoned.
    const Fragment copy = memchecker::Tracking() ? Fragment(pool_, size) : Fragment();
    if (memchecker::Tracking()) {
      copy.SetHistory(life);
      CopyBytes(copy.data(), record.first(size));
      if (has_shadow) memchecker::WriteShadow(copy.bytes(), record.data() + size);
    }
    recorder.Note(life, Recorder::Stage::kCallback);
    Dispatch(source, tag, memchecker::Tracking() ? copy.bytes() : record.first(size));
  }
  recorder.Note(life, Recorder::Stage::kReleased);
}

void Network::OnRecordWatched(int source, Tag tag, ConstBytes record) {
  if (Instruments::Get().chaos) {
    Instruments::Get().chaos->Hold(source, tag, record);
  } else {
    DispatchWatched(source, tag, record);
  }
}

// A poll that counts as busy keeps its caller from sleeping.
int Network::Disturb(int moved) {
  bool is_owed = false;
  if (Chaos* chaos = Instruments::Get().chaos.get()) {
    struct Sink final : RecordSink {
      void OnRecord(int source, Tag tag, ConstBytes record) override {
        network->DispatchWatched(source, tag, record);
      }
      Network* network = nullptr;
    } sink;
    sink.network = this;
    moved += chaos->Release(sink);
    is_owed = chaos->holds_any() || has_unsent();
    if (!Instruments::Get().is_simulating() && (moved != 0 || is_owed)) chaos->Dawdle();
  }
  if (Instruments::Get().is_simulating())
    Instruments::Get().scheduler->Yield(moved != 0 || is_owed);
  return moved + (is_owed ? 1 : 0);
}

}  // namespace limpid::btl

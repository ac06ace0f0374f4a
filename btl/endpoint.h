#pragma once

#include <list>
#include <memory>

#include "base/build.h"
#include "base/list.h"
#include "btl/fragment_pool.h"
#include "btl/sm/lane.h"
#include "btl/transport.h"
#include "btl/wire.h"
#include "diag/trace_event.h"

namespace limpid::btl {

// The way to one peer. Fragments arrive in the order in which they were given to it, and with the
// definedness that their bytes had here, if the peer can hold it. `fill(std::byte*)` writes exactly
// `size` bytes, at most kMaxFragmentSize.
class Endpoint : Pinned {
 public:
  // `lane` is the transport's, if it has one.
  Endpoint(int peer, Transport& transport, sm::Lane* lane, bool peer_tracks_definedness,
           FragmentPool& pool, List<Endpoint>& backlogged);

  bool has_backlog() const { return !backlog_.empty(); }

  // Sends now or, if there is no room, does nothing and returns false.
  template <class Fill>
  [[gnu::always_inline]] bool TrySend(Tag tag, size_t size, const Fill& fill) {
    if constexpr (kChecked) {
      if (PretendsToBeFull()) return false;
    }
    return !has_backlog() && Transmit(tag, size, fill);
  }

  // Sends now or, if there is no room, in a later Network::Poll.
  template <class Fill>
  void Send(Tag tag, size_t size, const Fill& fill) {
    if (tag >= kUrgent) ++urgent_fragments_;
    if (has_backlog() || !Transmit(tag, size, fill)) fill(Enqueue(tag, size));
  }

  // Sends a leading part of `payload`, as fragments of `header` and up to `piece` bytes, if the
  // transport can do many at once. Returns the size of that part.
  size_t TrySendPieces(Tag tag, ConstBytes header, ConstBytes payload, size_t piece) {
    if (kChecked || lane_ != nullptr || has_backlog()) return 0;
    const size_t sent = transport_.SendPieces(peer_, tag, header, payload, piece);
    fragments_sent_ += static_cast<int64_t>(RoundUp(sent, piece) / piece);
    return sent;
  }

  template <WireFormat Header>
  void Send(Tag tag, const Header& header) {
    Send(tag, sizeof header, [&](std::byte* to) { WriteHeader(to, header); });
  }

  // Send counts them. Once the peer has answered the latest, its helper thread is left asleep.
  int64_t urgent_fragments() const { return urgent_fragments_; }
  void NoteAnswerTo(int64_t urgent_fragment) {
    if (urgent_fragment == urgent_fragments_ && !has_backlog())
      transport_.NoteUrgentAnswered(peer_);
  }

  // Returns the number of fragments that left.
  int DrainBacklog();

  // Fragments so far. If they agree with the peer's, none is under way.
  int64_t fragments_sent() const { return fragments_sent_; }
  [[no_unique_address]] CheckedOnly<int64_t> fragments_received;

 private:
  struct Queued {
    Tag tag;
    Fragment fragment;
    [[no_unique_address]] CheckedOnly<std::unique_ptr<TraceEvent>> life{};
  };

  template <class Fill>
  [[gnu::always_inline]] bool Transmit(Tag tag, size_t size, const Fill& fill,
                                       [[maybe_unused]] const TraceEvent* life = nullptr) {
    if constexpr (kChecked) return TransmitWatched(tag, size, fill, life);
    return TransmitPlainly(tag, size, fill);
  }

  template <class Fill>
  [[gnu::always_inline]] bool TransmitPlainly(Tag tag, size_t size, const Fill& fill) {
    std::byte* record = lane_ != nullptr && tag < kUrgent ? lane_->writer.Reserve(size) : nullptr;
    const bool is_in_lane = record != nullptr;
    if (!is_in_lane) record = transport_.Reserve(peer_, size);
    if (record == nullptr) return false;
    ++fragments_sent_;
    fill(record);
    if (is_in_lane) {
      lane_->Commit(tag, size, size);
    } else {
      transport_.Commit(peer_, tag, size);
    }
    return true;
  }

  // Debug build only.
  bool TransmitWatched(Tag tag, size_t size, FunctionRef<void(std::byte*)> fill,
                       const TraceEvent* earlier_life);
  bool TransmitWithLife(Tag tag, size_t size, FunctionRef<void(std::byte*)> fill,
                        const TraceEvent* earlier_life);
  static bool PretendsToBeFull();
  std::unique_ptr<TraceEvent> BeginQueuedLife(Tag tag, const Fragment& fragment) const;

  std::byte* Enqueue(Tag tag, size_t size);

  const int peer_;
  const bool peer_tracks_definedness_;
  Transport& transport_;
  sm::Lane* const lane_;
  FragmentPool& pool_;
  int64_t fragments_sent_ = 0;
  int64_t urgent_fragments_ = 0;
  std::list<Queued> backlog_;
  List<Endpoint>& backlogged_;
  Link<Endpoint> link_{this};
};

}  // namespace limpid::btl

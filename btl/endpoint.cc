#include "btl/endpoint.h"

namespace limpid::btl {

Endpoint::Endpoint(int peer, Transport& transport, sm::Lane* lane, bool peer_tracks_definedness,
                   FragmentPool& pool, List<Endpoint>& backlogged)
    : peer_(peer),
      peer_tracks_definedness_(peer_tracks_definedness),
      transport_(transport),
      lane_(lane),
      pool_(pool),
      backlogged_(backlogged) {}

std::byte* Endpoint::Enqueue(Tag tag, size_t size) {
  backlog_.push_back({tag, Fragment(pool_, size)});
  if constexpr (kChecked) *backlog_.back().life = BeginQueuedLife(tag, backlog_.back().fragment);
  if (!link_.is_linked()) backlogged_.PushBack(link_);
  return backlog_.back().fragment.data();
}

int Endpoint::DrainBacklog() {
  int sent = 0;
  for (; has_backlog(); ++sent) {
    const Bytes bytes = backlog_.front().fragment.bytes();
    const auto fill = [&](std::byte* to) { CopyBytes(to, bytes); };
    const TraceEvent* life = nullptr;
    if constexpr (kChecked) life = backlog_.front().life->get();
    if (!Transmit(backlog_.front().tag, bytes.size(), fill, life)) return sent;
    backlog_.pop_front();
  }
  link_.Unlink();
  return sent;
}

}  // namespace limpid::btl

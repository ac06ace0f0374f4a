#include "btl/network.h"

namespace limpid::btl {

Network::Network(Job& job, const Parameters& parameters)
    : node_(job, parameters), loopback_(job.rank(), pool_), rings_(node_), endpoints_(job.size()) {
  if (!parameters.Includes(Parameter::kBtl, "self")) {
    Fail("the parameter btl must include self, by which a rank reaches itself");
  }
  if (job.size() > 1 && !parameters.Includes(Parameter::kBtl, "sm")) {
    Fail("the parameter btl must include sm, by which a rank reaches the others");
  }
}

Endpoint& Network::Connect(int rank) {
  Transport& transport = rank == node_.rank() ? static_cast<Transport&>(loopback_) : rings_;
  endpoints_[rank] =
      std::make_unique<Endpoint>(rank, transport, TracksDefinedness(rank), pool_, backlogged_);
  return *endpoints_[rank];
}

int Network::Poll() {
  try {
    int moved = rings_.Poll(*this);
    if (!loopback_.empty()) moved += loopback_.Poll(*this);
    if (has_unsent()) moved += ResumeSending();
    return moved;
  } catch (const std::exception& error) {
    Die(Cat("rank ", node_.rank(), " cannot go on communicating: ", error.what()));
  }
}

int Network::ResumeSending() {
  int sent = 0;
  backlogged_.ForEach([&](Endpoint& endpoint) { sent += endpoint.DrainBacklog(); });
  retrying_.ForEach([&](Listener& listener) {
    listener.retry_link_.Unlink();
    sent += listener.Retry();
  });
  return sent;
}

void Network::OnRecord(int source, Tag tag, ConstBytes record) {
  if constexpr (kChecked) ++endpoint(source).traffic->received;
  if (!memchecker::Tracking()) {
    Dispatch(source, tag, record);
    return;
  }
  // Listeners get a private copy: memory that a peer writes must never be poisoned.
  const bool has_shadow = (tag & kShadowFollows) != 0;
  const size_t size = has_shadow ? record.size() / 2 : record.size();
  const Fragment fragment(pool_, size);
  CopyBytes(fragment.data(), record.first(size));
  if (has_shadow) memchecker::WriteShadow(fragment.bytes(), record.data() + size);
  Dispatch(source, tag & ~kShadowFollows, fragment.bytes());
}

void Network::Dispatch(int source, Tag tag, ConstBytes fragment) {
  if (tag >= listeners_.size() || listeners_[tag] == nullptr) {
    Fail("rank ", source, " sent a fragment with the unknown tag ", tag);
  }
  listeners_[tag]->OnFragment(source, tag, fragment);
}

}  // namespace limpid::btl

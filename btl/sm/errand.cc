#include "btl/sm/errand.h"

#include <sched.h>

#include "base/processor.h"

namespace limpid::btl::sm {
namespace {

using Direction = CrossMemoryCopy::Direction;
using State = Desk::State;

// As the helper sees it.
struct Share {
  Address local;
  Address remote;
  size_t size;
  Direction direction;
};

bool Copy(const Node& node, int peer, const Share& share) {
  CrossMemoryCopy copy(node.post(peer).card.process, share.direction);
  copy.Add(BytesAt(share.local, share.size), share.remote);
  return copy.Finish();
}

bool CopyShare(Node& node, int asker, std::byte* note) {
  Share share{};
  std::memcpy(&share, note, sizeof share);
  return node.CanAttach(asker) && Copy(node, asker, share);
}

constinit std::array<Errand::Handler, 2> handlers{CopyShare, nullptr};

}  // namespace

void Errand::SetHandler(Desk::Kind kind, Handler handler) {
  handlers.at(static_cast<size_t>(kind)) = handler;
}

Errand::Errand(Node& node, int helper) : node_(node) {
  Desk& desk = node.post(helper).desk;
  if (desk.is_staffed.load(std::memory_order_relaxed) &&
      !desk.is_reserved.exchange(true, std::memory_order_acquire)) {
    desk_ = &desk;
  }
}

void Errand::Post(Desk::Kind kind) {
  desk_->kind = kind;
  desk_->asker = node_.rank();
  desk_->state.store(State::kPosted, std::memory_order_release);
}

bool Errand::Await() {
  constexpr int kPatience = 64;  // About as long as the system calls that the errand spares.
  constexpr int kSpinsPerYield = 1024;
  Desk& own = node_.post(node_.rank()).desk;
  for (int64_t spins = 1;; ++spins) {
    State state = desk_->state.load(std::memory_order_acquire);
    if (state == State::kDone || state == State::kIdle) return state == State::kDone;
    if (state == State::kPosted && spins > kPatience &&
        desk_->state.compare_exchange_strong(state, State::kIdle)) {
      desk_->is_staffed.store(false, std::memory_order_relaxed);
      return false;
    }
    if (!Serve(node_, own)) Relax();  // The helper may be asking this rank.
    if (spins % kSpinsPerYield == 0) sched_yield();
  }
}

bool Errand::Take(Node& node, Desk& own) {
  State posted = State::kPosted;
  if (!own.state.compare_exchange_strong(posted, State::kTaken)) return false;
  const Handler handler = handlers.at(static_cast<size_t>(own.kind));
  const bool is_done = handler != nullptr && handler(node, own.asker, own.note.data());
  own.state.store(is_done ? State::kDone : State::kIdle, std::memory_order_release);
  return true;
}

bool CopyAlone(Node& node, int peer, Direction direction, Bytes local, Address remote) {
  return Copy(node, peer, {AddressOf(local.data()), remote, local.size(), direction});
}

bool CopyTogether(Node& node, int peer, Direction direction, Bytes local, Address remote) {
  constexpr size_t kSmallestShared = 32 << 10;
  const auto part = [&](size_t offset, size_t size) {
    return Share{AddressOf(local.data()) + offset, remote + offset, size, direction};
  };
  if (local.size() < kSmallestShared) return CopyAlone(node, peer, direction, local, remote);
  Errand errand(node, peer);
  if (!errand.is_possible()) return CopyAlone(node, peer, direction, local, remote);
  // The lower rank always has the first half, which may then still be in its cache.
  const size_t middle = RoundUp(local.size() / 2, kCacheLine);
  Share mine = part(0, middle);
  Share rest = part(middle, local.size() - middle);
  if (peer < node.rank()) std::swap(mine, rest);
  const Share theirs{rest.remote, rest.local, rest.size,
                     direction == Direction::kRead ? Direction::kWrite : Direction::kRead};
  std::memcpy(errand.note(), &theirs, sizeof theirs);
  errand.Post(Desk::Kind::kCopy);
  const bool has_mine = Copy(node, peer, mine);
  return (errand.Await() || Copy(node, peer, rest)) && has_mine;
}

}  // namespace limpid::btl::sm

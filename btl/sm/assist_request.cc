#include "btl/sm/assist_request.h"

#include <sched.h>

#include "base/processor.h"

namespace limpid::btl::sm {
namespace {

using Direction = CrossMemoryCopy::Direction;
using State = AssistMailbox::State;

// As the helper sees it.
struct Share {
  Address local;
  Address remote;
  size_t size;
  Direction direction;
};

bool Copy(const Node& node, int peer, const Share& share) {
  CrossMemoryCopy copy(node.slot(peer).info.process, share.direction);
  copy.Add(BytesAt(share.local, share.size), share.remote);
  return copy.Finish();
}

bool CopyShare(Node& node, int requester, std::byte* payload) {
  Share share{};
  std::memcpy(&share, payload, sizeof share);
  return node.CanAttach(requester) && Copy(node, requester, share);
}

constinit std::array<AssistRequest::Handler, 2> handlers{CopyShare, nullptr};

}  // namespace

void AssistRequest::SetHandler(AssistMailbox::Kind kind, Handler handler) {
  handlers.at(static_cast<size_t>(kind)) = handler;
}

AssistRequest::AssistRequest(Node& node, int helper) : node_(node) {
  AssistMailbox& mailbox = node.slot(helper).mailbox;
  if (mailbox.is_polled.load(std::memory_order_relaxed) &&
      !mailbox.is_reserved.exchange(true, std::memory_order_acquire)) {
    mailbox_ = &mailbox;
  }
}

void AssistRequest::Submit(AssistMailbox::Kind kind) {
  mailbox_->kind = kind;
  mailbox_->requester = node_.rank();
  mailbox_->state.store(State::kSubmitted, std::memory_order_release);
}

bool AssistRequest::Await() {
  constexpr int kPatience = 64;  // About as long as the system calls that the request spares.
  constexpr int kSpinsPerYield = 1024;
  AssistMailbox& own = node_.slot(node_.rank()).mailbox;
  for (int64_t spins = 1;; ++spins) {
    State state = mailbox_->state.load(std::memory_order_acquire);
    if (state == State::kDone || state == State::kIdle) return state == State::kDone;
    if (state == State::kSubmitted && spins > kPatience &&
        mailbox_->state.compare_exchange_strong(state, State::kIdle)) {
      mailbox_->is_polled.store(false, std::memory_order_relaxed);
      return false;
    }
    if (!Serve(node_, own)) Relax();  // The helper may be asking this rank.
    if (spins % kSpinsPerYield == 0) sched_yield();
  }
}

bool AssistRequest::Take(Node& node, AssistMailbox& own) {
  State submitted = State::kSubmitted;
  if (!own.state.compare_exchange_strong(submitted, State::kTaken)) return false;
  const Handler handler = handlers.at(static_cast<size_t>(own.kind));
  const bool is_done = handler != nullptr && handler(node, own.requester, own.payload.data());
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
  AssistRequest request(node, peer);
  if (!request.is_possible()) return CopyAlone(node, peer, direction, local, remote);
  // The lower rank always has the first half, which may then still be in its cache.
  const size_t middle = RoundUp(local.size() / 2, kCacheLine);
  Share mine = part(0, middle);
  Share rest = part(middle, local.size() - middle);
  if (peer < node.rank()) std::swap(mine, rest);
  const Share theirs{rest.remote, rest.local, rest.size,
                     direction == Direction::kRead ? Direction::kWrite : Direction::kRead};
  std::memcpy(request.payload(), &theirs, sizeof theirs);
  request.Submit(AssistMailbox::Kind::kCopy);
  const bool has_mine = Copy(node, peer, mine);
  return (request.Await() || Copy(node, peer, rest)) && has_mine;
}

}  // namespace limpid::btl::sm

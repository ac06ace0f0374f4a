#include "btl/sm/assist_request.h"

#include <sched.h>

#include "base/clock.h"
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

// Through a buffer whose place in a page suits the kernel's copy.
bool CopyRoundabout(pid_t process, const Share& share) {
  constexpr size_t kPiece = 128 << 10;
  static std::array<std::byte, kPiece + 4096> room;  // The library lock guards it.
  std::byte* const buffer = &room[(share.remote - AddressOf(room.data())) % 4096];
  for (size_t done = 0; done < share.size; done += kPiece) {
    const Bytes local = BytesAt(share.local + done, std::min(kPiece, share.size - done));
    CrossMemoryCopy copy(process, share.direction);
    if (share.direction == Direction::kWrite) CopyManyBytes(buffer, local);
    copy.Add({buffer, local.size()}, share.remote + done);
    if (!copy.Finish()) return false;
    if (share.direction == Direction::kRead) CopyManyBytes(local.data(), {buffer, local.size()});
  }
  return true;
}

bool Copy(const Node& node, int peer, const Share& share) {
  if (share.size >= kLeastStringCopy &&
      (share.direction == Direction::kRead ? StallsStringCopy(share.local, share.remote)
                                           : StallsStringCopy(share.remote, share.local))) {
    return CopyRoundabout(node.slot(peer).info.process, share);
  }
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

AssistRequest::AssistRequest(Node& node, int helper, int64_t own_time)
    : node_(node), patience_(own_time), luck_(node.luck_with(helper)) {
  constexpr int64_t kTurn = 10 * kMicrosecond;  // Of a rank on a crowded core.
  if (node.is_oversubscribed() && own_time < kTurn * node.ranks_per_processor()) return;
  constexpr int64_t kQuick = 3 * kMicrosecond;
  if (own_time < kQuick && luck_.abstentions != 0) {
    --luck_.abstentions;
    return;
  }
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
  constexpr int64_t kSpinsPerClock = 16;
  constexpr int kMostDoublings = 6;
  const int64_t spins_per_yield = node_.is_oversubscribed() ? 1 : 1024;
  AssistMailbox& own = node_.slot(node_.rank()).mailbox;
  int64_t deadline = 0;
  for (int64_t spins = 1;; ++spins) {
    State state = mailbox_->state.load(std::memory_order_acquire);
    if (state == State::kDone || state == State::kIdle) {
      luck_.failures = 0;
      return state == State::kDone;
    }
    // The helper may be asking this rank, and cannot look at its own mailbox sooner for that.
    if (Serve(node_, own)) {
      deadline = 0;
      continue;
    }
    const bool yields = (spins & (spins_per_yield - 1)) == 0;
    if (state == State::kSubmitted && (yields || spins % kSpinsPerClock == 0)) {
      const int64_t now = Now();
      if (deadline == 0) deadline = now + patience_;
      if (now > deadline && mailbox_->state.compare_exchange_strong(state, State::kIdle)) {
        mailbox_->is_polled.store(false, std::memory_order_relaxed);
        luck_.abstentions = static_cast<uint8_t>((1 << luck_.failures) - 1);
        if (luck_.failures < kMostDoublings) ++luck_.failures;
        return false;
      }
    }
    yields ? void(sched_yield()) : Relax();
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
  if (local.size() < kSmallestShared ||
      !node.slot(peer).mailbox.is_idle.load(std::memory_order_relaxed))
    return CopyAlone(node, peer, direction, local, remote);
  AssistRequest request(node, peer, kMicrosecond);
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

#include "osc/frag/fragment_engine.h"

#include <algorithm>

#include "btl/debug/instruments.h"
#include "mpi/runtime/runtime.h"
#include "osc/frag/decoding.h"

namespace limpid::osc {

FragmentRouter::FragmentRouter(btl::Network& network) {
  if constexpr (kChecked) NameFragments();
  for (const btl::Tag tag : {btl::tags::kRecords, btl::tags::kReply, btl::tags::kRejected,
                             btl::tags::kGranted, btl::tags::kTargetNote}) {
    network.Listen(tag, this);
  }
}

void FragmentRouter::OnFragment(int source, btl::Tag tag, ConstBytes fragment) {
  btl::Reader reader(fragment);
  const auto header = reader.Read<wire::Header>();
  FragmentEngine* engine = engines.Find(header.window);
  if (engine == nullptr) Fail("rank ", source, " used a window that does not exist here");
  engine->OnFragment(source, header.sender, tag, reader);
}

FragmentEngine::FragmentEngine(FragmentRouter& router, Exposure& exposure)
    : router_(router), group_(exposure.group), id_(router.engines.Insert(this)), target_(exposure) {
  exposure.applies_accesses = true;
}

Engine::Ticket FragmentEngine::Issue(const Access& access) {
  Outbox& outbox = OutboxFor(access.rank);
  for (Count done = 0, chunk = 0; done < access.size; done += chunk) {
    chunk = access.ChunkSize();
    if constexpr (kChecked)
      chunk = btl::Instruments::Get().PieceOf(chunk, access.annotation->element_size);
    outbox.AddAccess(access, done, std::min(chunk, access.size - done));
    if constexpr (kChecked) {
      if (chunk != access.ChunkSize() && chunk % 2 == 0)
        outbox.Push();  // Chaos: small fragments too.
    }
    if (outbox.is_congested()) {
      outbox.Push();
      mpi::WaitUntil([&] { return !outbox.is_congested(); });
    }
  }
  return access.effect.fetches != 0 ? outbox.replies_due() : 0;
}

void FragmentEngine::Push(RankSpan targets) {
  ForEachOutbox(targets, [](int, Outbox& outbox) { outbox.Push(); });
}

bool FragmentEngine::IsLocallyComplete(int target, Ticket ticket) const {
  return ticket == 0 || outboxes_.at(target).HasReceived(ticket);
}

void FragmentEngine::CompleteLocally(RankSpan targets) {
  Push(targets);
  ForEachOutbox(targets, [](int, Outbox& outbox) {
    outbox.Push();  // Other threads may have added to it during the last wait.
    const Ticket due = outbox.replies_due();
    mpi::WaitUntil([&] { return outbox.HasReceived(due); });
  });
}

void FragmentEngine::CompleteRemotely(RankSpan targets) {
  ForEachOutbox(targets, [](int, Outbox& outbox) { outbox.AskForConfirmation(); });
  CompleteLocally(targets);
  ForEachOutbox(targets, [](int target, Outbox& outbox) {
    if (std::exchange(outbox.rejected, false)) RaiseNotAttached(target);
  });
}

void FragmentEngine::RequestLock(int target, LockType type) {
  OutboxFor(target).AddLock(type);
  OutboxFor(target).Push();
}

void FragmentEngine::InsistOnLock(int target) {
  OutboxFor(target).AddInsist();
  OutboxFor(target).Push();
}

void FragmentEngine::OnFragment(int source, int sender, btl::Tag tag, btl::Reader& reader) {
  if (sender < 0 || sender >= std::ssize(peers_) || group_.Process(sender) != source) {
    Fail("rank ", source, " is not rank ", sender, " of the window that it used");
  }
  switch (tag) {
    case btl::tags::kRecords:
      target_.OnRecords(sender, [&] { return ChannelTo(sender); }, reader);
      break;
    case btl::tags::kReply:
      OutboxFor(sender).OnReply(reader.rest());
      break;
    case btl::tags::kRejected:
      OutboxFor(sender).rejected = true;
      break;
    case btl::tags::kTargetNote:
      events::target_note_arrived(reader.rest());
      break;
    default:
      OutboxFor(sender).OnGrant();
  }
}

Channel FragmentEngine::ChannelTo(int rank) const {
  const int peer = group_.Process(rank);
  const wire::Header header{
      peers_[rank].id, group_.rank(), {group_.Process(0), peers_[0].windows_led}};
  return {peer, mpi::runtime().network.endpoint(peer), header};
}

Outbox& FragmentEngine::OutboxFor(int target) {
  if (const auto known = outboxes_.find(target); known != outboxes_.end()) return known->second;
  return outboxes_.try_emplace(target, ChannelTo(target), mpi::runtime().network.pool())
      .first->second;
}

void FragmentEngine::ForEachOutbox(RankSpan targets, FunctionRef<void(int, Outbox&)> visit) {
  for (auto entry = outboxes_.lower_bound(targets.begin);
       entry != outboxes_.end() && entry->first < targets.end; ++entry) {
    visit(entry->first, entry->second);
  }
}

}  // namespace limpid::osc

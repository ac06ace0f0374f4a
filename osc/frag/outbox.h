#pragma once

#include <deque>
#include <unordered_set>

#include "osc/engine.h"
#include "osc/frag/channel.h"

namespace limpid::osc {

// An origin's side of its dealings with one target: it gathers records into fragments, and keeps
// track of the replies that are due.
class Outbox : Pinned {
 public:
  Outbox(Channel channel, btl::FragmentPool& pool) : channel_(channel), pool_(pool) {}

  // Adds `size` bytes of the access from `offset` on.
  void AddAccess(const Access& access, Count offset, size_t size);
  void AddLock(LockType type);
  void AddInsist() { Append(wire::Record::kInsist, 0); }
  void AddUnlock();

  void AddNote(ConstBytes note, bool confirms);

  // Makes sure that a reply follows everything added so far.
  void AskForConfirmation();

  void Push();

  // Whether adding more would only pile up memory, here or at the target.
  bool is_congested() const;

  Engine::Ticket replies_due() const { return replies_received_ + expected_.size(); }
  bool HasReceived(Engine::Ticket replies) const { return replies_received_ >= replies; }

  void OnReply(ConstBytes data);
  void OnGrant();

  bool is_lock_granted() const { return !awaits_grant_; }

  bool rejected = false;

 private:
  struct Expected {
    Buffer result;
    mpi::Ref<mpi::Datatype> type;
    Count offset = 0;
    size_t size = 0;
  };

  // Returns room for `size` bytes after the record's kind.
  std::byte* Append(wire::Record record, size_t size);

  void Expect(Expected expected);
  void NoteAnswer();
  void Teach(const mpi::Datatype& type);

  // Debug build only.

  void BeginLife();
  void NotePacked(const wire::Access& piece, const Annotation& annotation);

  const Channel channel_;
  btl::FragmentPool& pool_;
  btl::Fragment records_;
  size_t used_ = 0;

  std::deque<Expected> expected_;
  size_t expected_bytes_ = 0;
  Engine::Ticket replies_received_ = 0;
  bool unconfirmed_ = false;
  bool awaits_grant_ = false;
  bool asks_for_answer_ = false;  // Whether `records_` does.
  int64_t question_ = 0;          // The endpoint's number for the latest fragment that did.

  [[no_unique_address]] CheckedOnly<TraceEvent> life_;  // Of `records_`.

  std::unordered_set<uint64_t> taught_types_;
  size_t taught_bytes_ = 0;
};

}  // namespace limpid::osc

#pragma once

#include <map>
#include <vector>

#include "base/slot_table.h"
#include "btl/network.h"
#include "mpi/comm/group.h"
#include "osc/engine.h"
#include "osc/frag/outbox.h"
#include "osc/frag/target.h"

namespace limpid::osc {

class FragmentEngine;

// Hands the fragments of the protocol to their windows. It outlives them.
class FragmentRouter final : btl::Listener {
 public:
  explicit FragmentRouter(btl::Network& network);

  SlotTable<FragmentEngine> engines;
  uint32_t windows_led = 0;

 private:
  void OnFragment(int source, btl::Tag tag, ConstBytes fragment) override;
};

// Sends accesses to the target, which applies them itself. It needs nothing but fragments, and the
// target's Valgrind sees every write, with its definedness.
class FragmentEngine final : public Engine {
 public:
  FragmentEngine(FragmentRouter& router, Exposure& exposure);
  ~FragmentEngine() override { router_.engines.Erase(id_); }

  // The ranks exchange these before the first access.
  struct Introduction {
    uint32_t id;
    uint32_t windows_led;
  };
  Introduction Introduce() { return {id_, group_.rank() == 0 ? ++router_.windows_led : 0}; }
  void Meet(std::vector<Introduction> peers) { peers_ = std::move(peers); }

  std::string_view name() const override { return "frag"; }
  Ticket Issue(const Access& access) override;
  void Push(RankSpan targets) override;
  bool IsLocallyComplete(int target, Ticket ticket) const override;
  void CompleteLocally(RankSpan targets) override;
  void CompleteRemotely(RankSpan targets) override;
  void RequestLock(int target, LockType type) override;
  bool IsLockGranted(int target) override { return OutboxFor(target).is_lock_granted(); }
  void InsistOnLock(int target) override;
  void ReleaseLock(int target, LockType /*type*/) override { OutboxFor(target).AddUnlock(); }

  void SendNote(int target, ConstBytes note, bool confirms) override {
    OutboxFor(target).AddNote(note, confirms);
  }

  void OnFragment(int source, int sender, btl::Tag tag, btl::Reader& reader);

 private:
  Channel ChannelTo(int rank) const;
  Outbox& OutboxFor(int target);
  void ForEachOutbox(RankSpan targets, FunctionRef<void(int target, Outbox&)> visit);

  FragmentRouter& router_;
  const mpi::Group& group_;
  const uint32_t id_;
  std::vector<Introduction> peers_;
  std::map<int, Outbox> outboxes_;
  Target target_;
};

}  // namespace limpid::osc

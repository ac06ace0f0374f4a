#pragma once

#include <list>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "osc/events.h"
#include "osc/frag/channel.h"

namespace limpid::osc {

// A window's side of the fragment protocol. It runs inside progress, never blocks, and checks all
// that it is sent: a malformed fragment throws a Failure, and never writes outside the window.
class Target : Pinned {
 public:
  explicit Target(Exposure& exposure) : exposure_(exposure) {}

  void OnRecords(int origin_rank, FunctionRef<Channel()> channel, btl::Reader& reader);

 private:
  struct Origin {
    explicit Origin(const Channel& its_channel) : channel(its_channel) {}

    const Channel channel;
    std::unordered_map<uint64_t, mpi::Ref<mpi::Datatype>> types;
    std::vector<std::byte> partial_description;
    std::optional<TargetLock::Claim> claim;
    bool insists = false;
    bool holds_lock = false;
  };

  void OnAccess(Origin& origin, btl::Reader& reader);
  Buffer Locate(const Origin& origin, const wire::Access& access) const;
  static void OnTypePart(Origin& origin, btl::Reader& reader);
  // Calls `announce` with the origin as events have it.
  template <class Announce>
  void About(const Origin& origin, const Announce& announce);
  void OnLock(Origin& origin, LockType type);
  bool TryToQueue(Origin& origin, LockType type);
  void OnUnlock(Origin& origin);
  void GrantLocks();

  Exposure& exposure_;
  std::map<int, Origin> origins_;

  TargetLock lock_;
  std::list<Origin*> waiting_;
  std::list<std::pair<Origin*, LockType>> held_back_;
};

}  // namespace limpid::osc

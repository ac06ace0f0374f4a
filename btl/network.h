#pragma once

#include <array>
#include <memory>
#include <vector>

#include "btl/directory.h"
#include "btl/endpoint.h"
#include "btl/remote_memory.h"
#include "btl/self/loopback.h"
#include "btl/sm/node.h"
#include "btl/sm/ring_transport.h"
#include "btl/sm/small_blocks.h"
#include "job/job.h"
#include "job/parameters.h"

namespace limpid::btl {

struct Instruments;

namespace tcp {
class SocketTransport;
}
namespace verbs {
class VerbsTransport;
}

// A protocol on top of the network. Its callbacks may send, but never poll or wait. If one throws,
// the job ends: errors of the user's belong to their requests.
class Listener {
 public:
  // `fragment` is readable for exactly its length, and only during this call.
  virtual void OnFragment(int source, Tag tag, ConstBytes fragment) = 0;

  // Follows Network::RetryLater. Returns the number of fragments sent.
  virtual int Retry() { return 0; }

 protected:
  ~Listener() = default;

 private:
  friend class Network;
  Link<Listener> retry_link_{this};
};

// This rank's transports, and an endpoint for each process of the Directory.
class Network final : Pinned, RecordSink {
 public:
  // Collective over the job.
  Network(Job& job, const Parameters& parameters);
  ~Network();

  sm::Node& node() { return node_; }
  sm::SmallBlocks& small_blocks() { return small_blocks_; }
  FragmentPool& pool() { return pool_; }
  Directory& directory() { return directory_; }

  Endpoint& endpoint(int process) {
    Endpoint* known = FindEndpoint(process);
    return known != nullptr ? *known : Connect(process);
  }
  Endpoint* FindEndpoint(int process) const {
    return process < std::ssize(endpoints_) ? endpoints_[process].get() : nullptr;
  }

  // From now on, processes of other jobs that are given the result can reach this one.
  const Contact& OpenToOtherJobs();

  // Null unless the ranks use a transport that has it, and this one is not under Memcheck.
  RemoteMemory* remote_memory() const { return remote_memory_; }

  // Whether the ranks of the job use a transport other than shared memory.
  bool connects_ranks() const { return between_ranks_ != nullptr; }
  // Whether `process` is reached through shared memory, or is this one.
  bool IsNear(int process) const {
    return process == node_.rank() || (uses_rings_ && node_.Contains(process));
  }
  bool IsGone(int process) { return TransportFor(process).IsGone(process); }
  bool TracksDefinedness(int process);

  // Whether something waits for room in a transport.
  bool has_unsent() const { return !backlogged_.empty() || !retrying_.empty(); }

  void Listen(Tag tag, Listener* listener) { listeners_.at(tag) = listener; }

  // Hands a fragment to its listener. Throws if it is malformed.
  void Dispatch(int source, Tag tag, ConstBytes fragment);

  // For a listener whose TrySend found no room.
  void RetryLater(Listener& listener) {
    if (!listener.retry_link_.is_linked()) retrying_.PushBack(listener.retry_link_);
  }

  // Receives and sends what it can without waiting. Returns the number of fragments moved.
  int Poll();

  void CallHelpers() { rings_.CallHelpers(); }

  // These do for all transports what Transport says.
  void PrepareToSleep();
  bool TakeLeave();

  int64_t fragments_sent() const;
  int64_t fragments_sent_by_verbs() const;
  int64_t fragments_received() const { return fragments_received_; }

 private:
  void StartSockets(bool for_ranks);
  void StartVerbs();
  Transport& TransportFor(int process);
  Endpoint& Connect(int process);
  void OnRecord(int source, Tag tag, ConstBytes record) override;
  int ResumeSending();

  // Debug build only.
  void OnRecordWatched(int source, Tag tag, ConstBytes record);
  void DispatchWatched(int source, Tag tag, ConstBytes record);
  void DispatchWithLife(int source, Tag tag, ConstBytes record);
  int Disturb(int moved);

  const Job& job_;
  const Parameters& parameters_;
  const bool uses_rings_;
  FragmentPool pool_;
  Directory directory_;
  sm::Node node_;
  sm::SmallBlocks small_blocks_{node_};
  [[no_unique_address]] CheckedOnly<std::unique_ptr<Instruments>> instruments_;
  self::Loopback loopback_;
  sm::RingTransport rings_;
  std::unique_ptr<tcp::SocketTransport> sockets_;
  std::unique_ptr<verbs::VerbsTransport> verbs_;
  Transport* far_ = nullptr;  // The one to poll.
  RemoteMemory* remote_memory_ = nullptr;
  Transport* between_ranks_ = nullptr;
  List<Endpoint> backlogged_;
  List<Listener> retrying_;
  std::vector<std::unique_ptr<Endpoint>> endpoints_;
  std::array<Listener*, kShadowFollows> listeners_{};
  int64_t fragments_received_ = 0;
};

}  // namespace limpid::btl

#pragma once

#include <array>
#include <memory>
#include <vector>

#include "base/job.h"
#include "base/parameters.h"
#include "btl/endpoint.h"
#include "btl/self/loopback.h"
#include "btl/sm/node.h"
#include "btl/sm/ring_transport.h"

namespace limpid::btl {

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

// This rank's transports, and an endpoint for each rank of the job.
class Network final : Pinned, RecordSink {
 public:
  // Collective over the job.
  Network(Job& job, const Parameters& parameters);

  sm::Node& node() { return node_; }
  FragmentPool& pool() { return pool_; }

  Endpoint& endpoint(int rank) { return endpoints_[rank] ? *endpoints_[rank] : Connect(rank); }

  Endpoint* FindEndpoint(int rank) const { return endpoints_[rank].get(); }

  // Whether something waits for room in a transport.
  bool has_unsent() const { return !backlogged_.empty() || !retrying_.empty(); }

  bool TracksDefinedness(int rank) const { return node_.post(rank).card.tracks_definedness; }

  void Listen(Tag tag, Listener* listener) { listeners_.at(tag) = listener; }

  // For a listener whose TrySend found no room.
  void RetryLater(Listener& listener) {
    if (!listener.retry_link_.is_linked()) retrying_.PushBack(listener.retry_link_);
  }

  // Receives and sends what it can without waiting. Returns the number of fragments moved.
  int Poll();

 private:
  Endpoint& Connect(int rank);
  void OnRecord(int source, Tag tag, ConstBytes record) override;
  void Dispatch(int source, Tag tag, ConstBytes fragment);
  int ResumeSending();

  FragmentPool pool_;
  sm::Node node_;
  self::Loopback loopback_;
  sm::RingTransport rings_;
  List<Endpoint> backlogged_;
  List<Listener> retrying_;
  std::vector<std::unique_ptr<Endpoint>> endpoints_;
  std::array<Listener*, kShadowFollows> listeners_{};
};

}  // namespace limpid::btl

#pragma once

#include <memory>
#include <set>
#include <unordered_map>

#include "btl/tcp/socket_transport.h"
#include "btl/verbs/channel.h"

namespace limpid::btl::verbs {

// Carries records over InfiniBand or RoCE. It polls the socket transport, on which it is built.
//
// The first records to a peer go by socket, beside the handshake. Once both queue pairs are ready,
// a mark on the socket tells the peer that all later ones come by verbs. So a first send never
// waits for the peer, and a pair whose handshake fails simply stays with TCP.
class VerbsTransport final : public Transport, public RemoteMemory, RecordSink {
 public:
  // Throws a Failure if this host has no usable port.
  VerbsTransport(tcp::SocketTransport& sockets, Directory& directory, const sm::Node& node,
                 const Parameters& parameters);

  std::byte* Reserve(int peer, size_t size) override;
  void Commit(int peer, Tag tag, size_t size) override;
  int Poll(RecordSink& sink) override;
  bool IsGone(int peer) const override { return sockets_.IsGone(peer); }
  void PrepareToSleep() override;
  bool TakeLeave() override;

  Path PathTo(int peer) override;
  bool has_atomics() const override { return device_.has_atomics(); }
  std::unique_ptr<Registration> Register(ConstBytes memory, Access access) override;
  void Post(int peer, const Operation& operation, Completion& completion) override;

  int64_t records_sent() const { return records_sent_; }

 private:
  struct Peer {
    std::unique_ptr<Channel> channel;
    Path path = Path::kOpening;
    bool has_switched = false;  // All that it sent by socket has come.
  };

  Peer& Meet(int process);
  bool Attempt(int process, Peer& peer, FunctionRef<void()> step);
  void OnRecord(int source, Tag tag, ConstBytes record) override;
  void OnHandshake(int source, Tag tag, ConstBytes record);
  int Harvest();
  void OnFailure(int process, const ibv_wc& completion);

  tcp::SocketTransport& sockets_;
  Directory& directory_;
  const sm::Node& node_;
  const Device device_;
  std::unordered_map<int, Peer> peers_;
  std::set<int> with_news_;
  RecordSink* sink_ = nullptr;
  int channels_ = 0;
  int polls_until_sockets_ = 0;
  int64_t records_sent_ = 0;
  bool expects_event_ = false;
  bool has_warned_ = false;
};

// Says why this process uses TCP where it could have used verbs.
void WarnOfFallBack(Directory& directory, std::string_view cause);

}  // namespace limpid::btl::verbs

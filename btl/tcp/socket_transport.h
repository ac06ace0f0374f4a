#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "btl/directory.h"
#include "btl/tcp/connection.h"
#include "btl/tcp/watcher.h"
#include "btl/transport.h"
#include "job/parameters.h"

namespace limpid::btl::tcp {

// Carries records over TCP or, to another job on this host, over a Unix socket.
//
// A connection is made by the first record, which waits for the other host's kernel, but not for
// the peer. It opens with the peer's secret; until then nothing that it carries has any effect.
// If both connect at once, the later of the two processes moves over to the other's connection, so
// that acknowledgements can ride on answers. It marks the move on both, which keeps the order.
class SocketTransport final : public Transport {
 public:
  enum class Reach : uint8_t { kUnixOnly, kThisHost, kOtherHosts };

  // Starts to listen, and adds the addresses to the directory's own contact.
  SocketTransport(Directory& directory, const sm::Node& node, const Parameters& parameters,
                  Reach reach);

  std::byte* Reserve(int peer, size_t size) override;
  void Commit(int peer, Tag tag, size_t size) override;
  size_t SendPieces(int peer, Tag tag, ConstBytes header, ConstBytes data, size_t piece) override;
  int Poll(RecordSink& sink) override;
  bool IsGone(int peer) const override;
  void PrepareToSleep() override {
    guesses_left_ = 0;
    watcher_->Arm();
  }
  bool TakeLeave() override;

  // For a transport that is built on this one. Sleepers also wake when `descriptor` is readable.
  void WakeOn(int descriptor) { Watch(descriptor); }
  void SendAlways(int peer, Tag tag, ConstBytes record);
  void DieSoon(std::string complaint) { watcher_->DieSoon(std::move(complaint)); }

 private:
  static constexpr int kStranger = -1;

  struct Line {
    std::shared_ptr<Connection> connection;
    int peer = kStranger;
    bool is_ours = false;  // This process has dialled.
  };
  struct Peer {
    std::shared_ptr<Connection> outbound;
    std::shared_ptr<Connection> former_outbound;
    // What has overtaken the end of the peer's former connection.
    std::vector<std::pair<Tag, ByteArray>> held;
    bool has_moved_in = false;
    bool has_moved_out = false;
    bool has_our_leave = false;
    bool may_leave = false;
    bool is_gone = false;
  };

  void Listen(Reach reach);
  void Watch(int descriptor);
  void Connect(int process, Peer& peer);
  Descriptor Dial(int process);
  std::shared_ptr<Connection> AddLine(Descriptor socket, int peer);
  void Accept(int listener);
  int Receive(int descriptor, RecordSink& sink);
  void Take(const Line& line, Tag tag, ConstBytes record, RecordSink& sink);
  bool Greet(Line& line, Tag tag, ConstBytes record);
  void Supervise(const Line& line);
  void Close(int descriptor, int cause);
  void JudgeLosses();
  void Transmit(const std::shared_ptr<Connection>& connection, Tag tag, size_t size);
  std::byte* payload() const { return outgoing_.data() + sizeof(Connection::Frame); }

  Directory& directory_;
  const Parameters& parameters_;
  const int timeout_seconds_;
  const Descriptor events_;
  std::vector<Descriptor> listeners_;
  std::unordered_map<int, Line> lines_;  // By descriptor.
  std::deque<int> strangers_;            // Oldest first.
  std::unordered_map<int, Peer> peers_;
  std::vector<std::pair<int, int>> losses_;  // A process, and an errno.
  int last_heard_ = -1;                      // A descriptor.
  int guesses_left_ = 0;
  bool has_heard_twice_ = false;
  const ByteArray outgoing_;
  const ByteArray incoming_;
  std::unique_ptr<Watcher> watcher_;
};

}  // namespace limpid::btl::tcp

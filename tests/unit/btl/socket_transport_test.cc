#include "btl/tcp/socket_transport.h"

#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace limpid::btl::tcp {
namespace {

constexpr Tag kHello = kFirstTransportTag;
constexpr Tag kMoveOut = kFirstTransportTag + 6;
constexpr Tag kMoveIn = kFirstTransportTag + 7;

struct Tags final : RecordSink {
  void OnRecord(int /*source*/, Tag tag, ConstBytes /*record*/) override { seen.push_back(tag); }
  std::vector<Tag> seen;
};

// Plays a process of another job, which connects to the transport just as that connects to it.
class Crossing : public testing::Test {
 protected:
  void Cross(uint64_t job) {
    Contact peer = directory_.own();
    peer.job = job;
    const Descriptor listener = Open(peer, bind);
    ASSERT_EQ(listen(listener.get(), 1), 0);
    peer_ = directory_.Admit(peer);
    Send(1);
    dialled_.emplace(Descriptor(accept(listener.get(), nullptr, nullptr)));
    answered_.emplace(Open(directory_.own(), connect));
    const std::pair hello(directory_.own().secret, peer);
    Write(answered_, kHello, BytesOf(hello));
    Poll();
  }

  static Descriptor Open(const Contact& contact, decltype(connect)* attach) {
    sockaddr_un address{AF_UNIX, {}};
    const size_t length = Cat("limpid-", Hex(contact.job), "-", contact.rank)
                              .copy(address.sun_path + 1, sizeof address.sun_path - 1);
    Descriptor made(socket(AF_UNIX, SOCK_STREAM, 0));
    EXPECT_EQ(attach(made.get(), reinterpret_cast<sockaddr*>(&address),
                     offsetof(sockaddr_un, sun_path) + 1 + length),
              0);
    return made;
  }

  static void Write(std::optional<Connection>& line, Tag tag, ConstBytes record = {}) {
    std::vector<std::byte> framed(Connection::Footprint(record.size()));
    const Connection::Frame frame{static_cast<uint32_t>(record.size()), tag};
    CopyBytes(framed.data(), BytesOf(frame));
    CopyBytes(framed.data() + sizeof frame, record);
    if (line) line->Write(framed);
  }

  static std::vector<Tag> Read(std::optional<Connection>& line) {
    std::vector<Tag> tags;
    std::array<std::byte, 4096> scratch;
    const auto take = [&](Tag tag, ConstBytes) { return tags.emplace_back(tag) != 0; };
    if (line) line->Read(scratch, take);
    return tags;
  }

  void Send(Tag tag) {
    transport_.Reserve(peer_, 0);
    transport_.Commit(peer_, tag, 0);
  }

  std::vector<Tag> Poll() {
    Tags sink;
    for (int i = 0; i < 20; ++i) transport_.Poll(sink);
    return sink.seen;
  }

  const Parameters parameters_;
  Job job_;
  Directory directory_{job_};
  const sm::Node node_{job_, parameters_};
  SocketTransport transport_{directory_, node_, parameters_, SocketTransport::Reach::kUnixOnly};
  int peer_ = 0;
  std::optional<Connection> dialled_;  // By the transport.
  std::optional<Connection> answered_;
};

TEST_F(Crossing, TheLaterProcessMoves) {
  Cross(job_.id() - 1);
  Send(2);
  EXPECT_EQ(Read(dialled_), (std::vector<Tag>{kHello, 1, kMoveOut}));
  EXPECT_EQ(Read(answered_), (std::vector<Tag>{kMoveIn, 2}));
}

TEST_F(Crossing, TheEarlierStaysAndKeepsTheOrder) {
  Cross(job_.id() + 1);
  Send(2);
  EXPECT_EQ(Read(dialled_), (std::vector<Tag>{kHello, 1, 2}));
  Write(dialled_, kMoveIn);
  Write(dialled_, 4);
  EXPECT_EQ(Poll(), std::vector<Tag>());
  Write(answered_, 3);
  Write(answered_, kMoveOut);
  Write(dialled_, 5);
  EXPECT_EQ(Poll(), (std::vector<Tag>{3, 4, 5}));
}

}  // namespace
}  // namespace limpid::btl::tcp

// What comes on a new connection. The first letter says whether the caller knows the secret, which
// then replaces the bytes in its place, or whether the rest is a contact as text.

#include <sys/socket.h>
#include <sys/un.h>

#include "btl/tcp/socket_transport.h"
#include "btl/wire.h"
#include "tests/fuzz/target.h"

namespace limpid::fuzz {
namespace {

using Frame = btl::tcp::Connection::Frame;

struct Counter final : btl::RecordSink {
  void OnRecord(int /*source*/, btl::Tag /*tag*/, ConstBytes record) override {
    Require(TextOf(record).size() <= btl::kMaxRecordSize, "a record is within the limit");
    ++records;
  }
  int records = 0;
};

Descriptor Call(const btl::Contact& contact) {
  sockaddr_un address{AF_UNIX, {}};
  const size_t length = Cat("limpid-", Hex(contact.job), "-", contact.rank)
                            .copy(address.sun_path + 1, sizeof address.sun_path - 1);
  Descriptor caller(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  Require(connect(caller.get(), reinterpret_cast<sockaddr*>(&address),
                  offsetof(sockaddr_un, sun_path) + 1 + length) == 0,
          "the transport listens");
  return caller;
}

}  // namespace

std::vector<std::string> Examples() {
  Job job;
  btl::Contact contact = btl::Directory(job).own();
  contact.job = 1;
  const std::string stream = Joined(Frame{sizeof(Secret) + sizeof contact, btl::kFirstTransportTag},
                                    Secret{}, contact, std::string(-sizeof contact % 8, '\0'),
                                    Frame{5, 1}, "hello...", Frame{0, btl::kFirstTransportTag + 1});
  return {"k" + stream, "u" + stream, "c" + contact.ToText()};
}

void Decode(std::string_view input) {
  if (input.empty()) return;
  std::string stream(input.substr(1, 32 << 10));
  if (input[0] == 'c') {
    const btl::Contact contact = btl::Contact::FromText(stream);
    Require(btl::Contact::FromText(contact.ToText()).host == contact.host, "a contact survives");
    for (const IpAddress& address : contact.addresses) address.Describe();
    return;
  }
  const Parameters parameters;
  Job job;
  btl::Directory directory(job);
  const btl::sm::Node node(job, parameters);
  btl::tcp::SocketTransport transport(directory, node, parameters,
                                      btl::tcp::SocketTransport::Reach::kUnixOnly);
  const bool knows_secret = input[0] == 'k' && stream.size() >= sizeof(Frame);
  if (knows_secret) stream.replace(sizeof(Frame), sizeof(Secret), Joined(directory.own().secret));
  const Descriptor caller = Call(directory.own());
  Counter sink;
  const size_t half = stream.size() / 2;
  for (const std::string& part : {stream.substr(0, half), stream.substr(half)}) {
    send(caller.get(), part.data(), part.size(), MSG_NOSIGNAL);
    for (int poll = 0; poll < 2; ++poll) transport.Poll(sink);
  }
  Require(knows_secret || (sink.records == 0 && directory.size() == 1),
          "a stranger changes nothing");
}

}  // namespace limpid::fuzz

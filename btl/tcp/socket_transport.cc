#include "btl/tcp/socket_transport.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/un.h>

#include <algorithm>
#include <cstddef>

#include "btl/wire.h"

namespace limpid::btl::tcp {
namespace {

constexpr size_t kMostStrangers = 256;

struct Hello {
  Secret secret;  // The listener's.
  Contact sender;
};

// In the abstract namespace, so no file is left behind.
class UnixAddress {
 public:
  explicit UnixAddress(const Contact& contact) {
    address_.sun_family = AF_UNIX;
    size_ += Cat("limpid-", Hex(contact.job), "-", contact.rank)
                 .copy(address_.sun_path + 1, sizeof address_.sun_path - 1);
  }

  static Descriptor NewSocket() {
    Descriptor made(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (!made.is_open()) FailWithErrno("create a socket (see ulimit -n)");
    return made;
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }
  socklen_t size() const { return size_; }

 private:
  sockaddr_un address_{};
  socklen_t size_ = offsetof(sockaddr_un, sun_path) + 1;
};

std::span<const IpAddress> AddressesIn(const Contact& contact) {
  return std::span(contact.addresses).first(contact.address_count);
}

// A Unix socket refuses the options of TCP, and needs none.
void Configure(int socket, int timeout_seconds) {
  const auto set = [&](int level, int option, int value) {
    setsockopt(socket, level, option, &value, sizeof value);
  };
  constexpr int kProbes = 3;
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPCNT, kProbes);
  set(IPPROTO_TCP, TCP_KEEPIDLE, std::max(1, timeout_seconds / (kProbes + 1)));
  set(IPPROTO_TCP, TCP_KEEPINTVL, std::max(1, timeout_seconds / (kProbes + 1)));
}

}  // namespace

SocketTransport::SocketTransport(Directory& directory, const sm::Node& node,
                                 const Parameters& parameters, Reach reach)
    : directory_(directory),
      parameters_(parameters),
      timeout_seconds_(static_cast<int>(parameters.Size(Parameter::kNetworkTimeout))),
      events_(epoll_create1(EPOLL_CLOEXEC)),
      outgoing_(Connection::Footprint(kMaxRecordSize)),
      incoming_(256 << 10) {
  if (!events_.is_open()) FailWithErrno("create an epoll instance (see ulimit -n)");
  Listen(reach);
  for (const Descriptor& listener : listeners_) Watch(listener.get());
  watcher_ = std::make_unique<Watcher>(node, events_.get(), timeout_seconds_);
}

void SocketTransport::Listen(Reach reach) {
  Contact& own = directory_.own();
  const UnixAddress name(own);
  const int local = listeners_.emplace_back(UnixAddress::NewSocket()).get();
  if (bind(local, name.get(), name.size()) != 0 || listen(local, SOMAXCONN) != 0)
    FailWithErrno("listen on a Unix socket");
  if (reach == Reach::kUnixOnly) return;
  for (IpAddress address : ChooseAddresses(parameters_, reach == Reach::kOtherHosts)) {
    if (own.address_count == own.addresses.size()) break;
    Descriptor listener = ListenAt(address, parameters_);
    if (!listener.is_open()) continue;
    listeners_.push_back(std::move(listener));
    own.addresses[own.address_count++] = address;
  }
  if (own.address_count == 0) FailWithErrno(Cat("listen for TCP on host ", own.host_name()));
}

void SocketTransport::Watch(int descriptor) {
  epoll_event event{EPOLLIN, {.u64 = static_cast<uint64_t>(descriptor)}};
  if (epoll_ctl(events_.get(), EPOLL_CTL_ADD, descriptor, &event) != 0)
    FailWithErrno("watch a socket");
}

void SocketTransport::SendAlways(int peer, Tag tag, ConstBytes record) {
  Reserve(peer, record.size());
  CopyBytes(payload(), record);
  const bool had_our_leave = peers_[peer].has_our_leave;
  Commit(peer, tag, record.size());
  if (had_our_leave) TakeLeave();
}

std::byte* SocketTransport::Reserve(int peer, size_t /*size*/) {
  Peer& state = peers_[peer];
  if (!state.outbound && !state.is_gone) Connect(peer, state);
  if (state.is_gone || !state.outbound->is_blocked()) return payload();
  state.outbound->Flush();
  return state.outbound->is_blocked() ? nullptr : payload();
}

void SocketTransport::Commit(int peer, Tag tag, size_t size) {
  Peer& state = peers_[peer];
  state.has_our_leave = false;
  if (!state.is_gone) Transmit(state.outbound, tag, size);
}

size_t SocketTransport::SendPieces(int peer, Tag tag, ConstBytes header, ConstBytes data,
                                   size_t piece) {
  constexpr size_t kMostPieces = 128;
  const size_t count = std::min(data.size() / piece, kMostPieces);
  if (count < 2 || Reserve(peer, 0) == nullptr || IsGone(peer)) return 0;
  WriteHeader(outgoing_.data(),
              Connection::Frame{static_cast<uint32_t>(header.size() + piece), tag});
  CopyBytes(payload(), header);
  std::array<iovec, 2 * kMostPieces> parts;
  for (size_t i = 0; i < count; ++i) {
    parts[2 * i] = {outgoing_.data(), Connection::Footprint(header.size())};
    parts[2 * i + 1] = {const_cast<std::byte*>(&data[i * piece]), piece};
  }
  Peer& state = peers_[peer];
  state.has_our_leave = false;
  const size_t sent = state.outbound->WriteSome(std::span(parts).first(2 * count));
  if (state.outbound->is_blocked()) watcher_->FlushWhenPossible(state.outbound);
  return sent * piece;
}

void SocketTransport::Transmit(const std::shared_ptr<Connection>& connection, Tag tag,
                               size_t size) {
  const Bytes framed = outgoing_.bytes().first(Connection::Footprint(size));
  WriteHeader(framed.data(), Connection::Frame{static_cast<uint32_t>(size), tag});
  std::fill(payload() + size, std::to_address(framed.end()), std::byte{0});
  connection->Write(framed);
  if (connection->is_blocked()) watcher_->FlushWhenPossible(connection);
}

bool SocketTransport::IsGone(int peer) const {
  const auto found = peers_.find(peer);
  return found != peers_.end() && found->second.is_gone;
}

bool SocketTransport::TakeLeave() {
  bool all_arrived = true;
  for (auto& [process, peer] : peers_) {
    if (peer.is_gone || !peer.outbound) continue;
    if (!std::exchange(peer.has_our_leave, true)) Transmit(peer.outbound, tags::kLeave, 0);
    all_arrived = all_arrived && !peer.outbound->has_unacknowledged() &&
                  !(peer.former_outbound && peer.former_outbound->has_unacknowledged());
  }
  return all_arrived;
}

void SocketTransport::Connect(int process, Peer& peer) {
  Descriptor socket = Dial(process);
  peer.is_gone = !socket.is_open();
  if (peer.is_gone) return;
  peer.outbound = AddLine(std::move(socket), process);
  Supervise({peer.outbound, process});
  WriteHeader(payload(), Hello{directory_.ContactOf(process).secret, directory_.own()});
  Transmit(peer.outbound, tags::kHello, sizeof(Hello));
}

// Not open if the process is of another job, and has ended.
Descriptor SocketTransport::Dial(int process) {
  const Contact& contact = directory_.ContactOf(process);
  const Contact& own = directory_.own();
  if (directory_.IsForeign(process) && contact.network == own.network) {
    const UnixAddress name(contact);
    Descriptor socket = UnixAddress::NewSocket();
    if (connect(socket.get(), name.get(), name.size()) == 0) return socket;
    if (errno == ECONNREFUSED) return {};
    FailWithErrno(Cat("connect to ", directory_.Describe(process)));
  }
  std::vector<IpAddress> theirs;
  std::ranges::copy_if(AddressesIn(contact), std::back_inserter(theirs), [&](const IpAddress& one) {
    return contact.network == own.network || !one.is_loopback();
  });
  std::string failures = theirs.empty() ? "it listens only on its own host" : "";
  Descriptor socket = ConnectToAny(theirs, AddressesIn(own), timeout_seconds_, failures);
  if (socket.is_open() || !directory_.IsNeeded(process)) return socket;
  watcher_->DieSoon(Cat("it cannot reach ", directory_.Describe(process), " (", failures,
                        "); check the firewall, or choose a network with btl_tcp_if_include"));
  return {};
}

std::shared_ptr<Connection> SocketTransport::AddLine(Descriptor socket, int peer) {
  const int descriptor = socket.get();
  Configure(descriptor, timeout_seconds_);
  Watch(descriptor);
  return (lines_[descriptor] = {std::make_shared<Connection>(std::move(socket)), peer,
                                peer != kStranger})
      .connection;
}

void SocketTransport::Supervise(const Line& line) {
  watcher_->Supervise(
      line.connection,
      Cat("it has had no answer from ", directory_.Describe(line.peer), " for ", timeout_seconds_,
          " s; check the network between them, or raise network_timeout"));
}

int SocketTransport::Poll(RecordSink& sink) {
  // In a dialogue, reading at a guess spares the system call that asks where to read.
  constexpr int kGuessesPerSurvey = 7;
  if (guesses_left_ != 0) {
    --guesses_left_;
    if (lines_.contains(last_heard_)) return Receive(last_heard_, sink);
  }
  std::array<epoll_event, 32> events;
  const int count = epoll_wait(events_.get(), events.data(), events.size(), 0);
  int records = 0;
  for (int i = 0; i < count; ++i) {
    const auto descriptor = static_cast<int>(events[i].data.u64);
    if (lines_.contains(descriptor)) {
      has_heard_twice_ = std::exchange(last_heard_, descriptor) == descriptor;
      records += Receive(descriptor, sink);
    } else if (std::ranges::count(listeners_, descriptor, &Descriptor::get) != 0) {
      Accept(descriptor);
      ++records;
    }
  }
  if (has_heard_twice_ && losses_.empty()) guesses_left_ = kGuessesPerSurvey;
  if (count == 0 && !losses_.empty()) JudgeLosses();
  return records;
}

void SocketTransport::JudgeLosses() {
  for (const auto& [process, cause] : std::exchange(losses_, {})) {
    if (peers_[process].may_leave || !directory_.IsNeeded(process)) continue;
    watcher_->DieSoon(Cat("it has lost its connection to ", directory_.Describe(process), " (",
                          cause == ENOTCONN ? "closed by the other side" : std::strerror(cause),
                          "); that process has failed, or the network between them"));
  }
}

void SocketTransport::Accept(int listener) {
  Descriptor socket(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  const bool lacks_room = !socket.is_open() && (errno == EMFILE || errno == ENFILE);
  if (lacks_room && strangers_.empty()) FailWithErrno("accept a connection (raise ulimit -n)");
  if (lacks_room || strangers_.size() == kMostStrangers) Close(strangers_.front(), 0);
  if (!socket.is_open()) return;
  strangers_.push_back(socket.get());
  AddLine(std::move(socket), kStranger);
}

int SocketTransport::Receive(int descriptor, RecordSink& sink) {
  Line& line = lines_[descriptor];
  int records = 0;
  const int cause = line.connection->Read(incoming_.bytes(), [&](Tag tag, ConstBytes record) {
    ++records;
    if (line.peer == kStranger) return Greet(line, tag, record);
    Take(line, tag, record, sink);
    return true;
  });
  if (cause == 0) return records;
  Close(descriptor, cause);
  return records + 1;
}

void SocketTransport::Take(const Line& line, Tag tag, ConstBytes record, RecordSink& sink) {
  Peer& peer = peers_[line.peer];
  if (tag == tags::kMoveIn) {
    peer.has_moved_in = true;
  } else if (tag == tags::kMoveOut) {
    peer.has_moved_out = true;
    for (const auto& [its_tag, bytes] : std::exchange(peer.held, {}))
      Take(line, its_tag, bytes.bytes(), sink);
  } else if (peer.has_moved_in && !peer.has_moved_out && line.is_ours) {
    peer.held.emplace_back(tag, record);
  } else {
    peer.may_leave = tag == tags::kLeave;
    if (tag != tags::kLeave) sink.OnRecord(line.peer, tag, record);
  }
}

bool SocketTransport::Greet(Line& line, Tag tag, ConstBytes record) {
  if (tag != tags::kHello || record.size() != sizeof(Hello)) return false;
  const auto hello = Reader(record).Read<Hello>();
  if (!hello.secret.Matches(directory_.own().secret)) return false;
  line.peer = directory_.Admit(Contact::FromText(hello.sender.ToText()));
  std::erase(strangers_, line.connection->descriptor());
  Supervise(line);
  Peer& peer = peers_[line.peer];
  const auto order = [](const Contact& one) { return std::pair(one.job, one.rank); };
  if (!peer.outbound) {
    peer.outbound = line.connection;
  } else if (order(hello.sender) < order(directory_.own()) && !peer.former_outbound &&
             !peer.has_our_leave) {
    Transmit(peer.outbound, tags::kMoveOut, 0);
    peer.former_outbound = std::exchange(peer.outbound, line.connection);
    Transmit(peer.outbound, tags::kMoveIn, 0);
  }
  return true;
}

void SocketTransport::Close(int descriptor, int cause) {
  const int process = lines_[descriptor].peer;
  epoll_ctl(events_.get(), EPOLL_CTL_DEL, descriptor, nullptr);
  lines_.erase(descriptor);
  if (process == kStranger) {
    std::erase(strangers_, descriptor);
    return;
  }
  Peer& peer = peers_[process];
  peer.is_gone = true;
  peer.outbound.reset();
  peer.former_outbound.reset();
  // Its last records may be on another connection, which may even wait to be accepted.
  losses_.push_back({process, cause});
}

}  // namespace limpid::btl::tcp

#include "btl/tcp/connection.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cerrno>
#include <mutex>

namespace limpid::btl::tcp {
namespace {

// All zeros for a Unix socket.
tcp_info InfoOn(int socket) {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info;
}

}  // namespace

size_t Connection::Transmit(ConstBytes bytes) {
  const ssize_t sent = send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent >= 0) return sent;
  // Read will tell of the failure.
  return errno == EAGAIN || errno == EINTR || errno == ENOBUFS ? 0 : bytes.size();
}

void Connection::Write(ConstBytes framed) {
  const std::lock_guard lock(mutex_);
  if (unsent_.empty()) framed = framed.subspan(Transmit(framed));
  unsent_.insert(unsent_.end(), framed.begin(), framed.end());
  blocked_.store(!unsent_.empty(), std::memory_order_release);
}

void Connection::Flush() {
  const std::lock_guard lock(mutex_);
  if (unsent_.empty()) return;
  unsent_.erase(unsent_.begin(), unsent_.begin() + static_cast<ptrdiff_t>(Transmit(unsent_)));
  blocked_.store(!unsent_.empty(), std::memory_order_release);
}

bool Connection::has_unacknowledged() const {
  int queued = 0;
  return is_blocked() || (InfoOn(socket_.get()).tcpi_state == TCP_ESTABLISHED &&
                          ioctl(socket_.get(), SIOCOUTQ, &queued) == 0 && queued != 0);
}

// TCP_USER_TIMEOUT would also end a connection whose reader is merely busy.
bool Connection::HasBeenSilentFor(int seconds) const {
  const tcp_info info = InfoOn(socket_.get());
  return info.tcpi_retransmits >= 3 && info.tcpi_last_ack_recv / 1000 >= uint32_t(seconds);
}

int Connection::Read(Bytes scratch, FunctionRef<bool(Tag, ConstBytes)> take) {
  const Bytes room = scratch.subspan(partial_record_.size());
  const ssize_t length = recv(socket_.get(), room.data(), room.size(), MSG_DONTWAIT);
  if (length == 0) return ENOTCONN;
  if (length < 0) return errno == EAGAIN || errno == EINTR ? 0 : errno;
  CopyBytes(scratch.data(), partial_record_);
  ConstBytes rest = scratch.first(partial_record_.size() + length);
  while (rest.size() >= sizeof(Frame)) {
    Frame frame{};
    std::memcpy(&frame, rest.data(), sizeof frame);
    if (frame.size > kMaxRecordSize || frame.tag > UINT8_MAX) return EPROTO;
    if (Footprint(frame.size) > rest.size()) break;
    if (!take(static_cast<Tag>(frame.tag), rest.subspan(sizeof frame, frame.size))) return EPROTO;
    rest = rest.subspan(Footprint(frame.size));
  }
  partial_record_.assign(rest.begin(), rest.end());
  return 0;
}

}  // namespace limpid::btl::tcp

#include "btl/tcp/connection.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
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

// How many bytes a call has taken. A failure takes them all, and Read will tell of it.
size_t Taken(ssize_t result) {
  if (result >= 0) return result;
  return errno == EAGAIN || errno == EINTR || errno == ENOBUFS ? 0 : SIZE_MAX;
}

constexpr int kSendFlags = MSG_NOSIGNAL | MSG_DONTWAIT;

}  // namespace

size_t Connection::Transmit(ConstBytes bytes) {
  return std::min(bytes.size(), Taken(send(socket_.get(), bytes.data(), bytes.size(), kSendFlags)));
}

void Connection::Keep(ConstBytes bytes) {
  if (bytes.empty()) return;
  unsent_.insert(unsent_.end(), bytes.begin(), bytes.end());
  blocked_.store(true, std::memory_order_release);
}

void Connection::Write(ConstBytes framed) {
  const std::lock_guard lock(mutex_);
  Keep(framed.subspan(unsent_.empty() ? Transmit(framed) : 0));
}

size_t Connection::WriteSome(std::span<iovec> parts) {
  const std::lock_guard lock(mutex_);
  msghdr message{};
  message.msg_iov = parts.data();
  message.msg_iovlen = parts.size();
  size_t taken = unsent_.empty() ? Taken(sendmsg(socket_.get(), &message, kSendFlags)) : 0;
  size_t next = 0;
  for (; next < parts.size() && (taken != 0 || next % 2 != 0); ++next) {
    const ConstBytes part = BytesAt(AddressOf(parts[next].iov_base), parts[next].iov_len);
    const size_t skipped = std::min(taken, part.size());
    Keep(part.subspan(skipped));
    taken -= skipped;
  }
  return next / 2;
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

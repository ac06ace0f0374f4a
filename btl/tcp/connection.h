#pragma once

#include <sys/uio.h>

#include <atomic>
#include <vector>

#include "base/bytes.h"
#include "base/descriptor.h"
#include "base/function_ref.h"
#include "base/futex.h"
#include "base/pinned.h"
#include "btl/transport.h"

namespace limpid::btl::tcp {

// Records on a stream socket that never blocks. Any thread may call Flush and the questions.
class Connection : Pinned {
 public:
  // A record's payload follows its frame, and is padded to a multiple of 8 bytes.
  struct Frame {
    uint32_t size;
    uint32_t tag;
  };
  static constexpr size_t Footprint(size_t size) {
    return sizeof(Frame) + RoundUp<size_t>(size, 8);
  }

  explicit Connection(Descriptor socket) : socket_(std::move(socket)) {}

  int descriptor() const { return socket_.get(); }

  // What the kernel does not take waits for Flush. After an error, all is dropped.
  void Write(ConstBytes framed);
  // Each record is two parts. Returns how many the kernel has begun to take.
  size_t WriteSome(std::span<iovec> parts);
  void Flush();
  bool is_blocked() const { return blocked_.load(std::memory_order_acquire); }
  // Whether the peer's host has yet to confirm some of what was written.
  bool has_unacknowledged() const;
  // Whether the peer's host has left repeated packets unanswered for that long.
  bool HasBeenSilentFor(int seconds) const;

  // Reads once, into `scratch`, and passes on each whole record until `take` refuses one. Returns
  // 0, or why the connection is over: an errno, with ENOTCONN for the end of the stream.
  int Read(Bytes scratch, FunctionRef<bool(Tag, ConstBytes)> take);

 private:
  size_t Transmit(ConstBytes bytes);
  void Keep(ConstBytes bytes);

  const Descriptor socket_;
  std::vector<std::byte> partial_record_;
  Mutex mutex_;  // Guards `unsent_`.
  std::vector<std::byte> unsent_;
  std::atomic<bool> blocked_{false};
};

}  // namespace limpid::btl::tcp

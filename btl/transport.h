#pragma once

#include <cstddef>
#include <cstdint>

#include "base/build.h"
#include "base/bytes.h"
#include "base/pinned.h"
#include "btl/tags.h"

namespace limpid::btl {

// 8 KiB of payload and room for headers, which are long when checking.
inline constexpr size_t kMaxFragmentSize = 8192 + (kChecked ? 2304 : 128);
inline constexpr size_t kMaxRecordSize = 2 * kMaxFragmentSize;

class RecordSink {
 public:
  // `record` is the transport's again after this call, which may send but never polls.
  virtual void OnRecord(int source, Tag tag, ConstBytes record) = 0;

 protected:
  ~RecordSink() = default;
};

// Carries records between ranks: whole, once, and in order for each pair. No call blocks. Records
// hold only defined bytes, so a transport needs to know nothing of Valgrind.
class Transport : Pinned {
 public:
  virtual ~Transport() = default;

  // Room for a record of up to `size` bytes, 8-byte aligned; the next call must be Commit. Null if
  // there is none yet; then this rank's doorbell rings once there may be.
  virtual std::byte* Reserve(int peer, size_t size) = 0;

  // Sends the first `size` reserved bytes and wakes the peer. They arrive without further calls.
  virtual void Commit(int peer, Tag tag, size_t size) = 0;

  // Optional. Sends a leading part of `payload` as records, each of `header` and up to `piece`
  // bytes, and returns its size. The sizes of `header` and `piece` are multiples of 8.
  virtual size_t SendPieces(int /*peer*/, Tag /*tag*/, ConstBytes /*header*/,
                            ConstBytes /*payload*/, size_t /*piece*/) {
    return 0;
  }

  // The peer has answered the last urgent record, so its helper need not be woken.
  virtual void NoteUrgentAnswered(int /*peer*/) {}

  // Hands over a bounded number of records, and returns how many.
  virtual int Poll(RecordSink& sink) = 0;

  // Whether the peer is known to have ended. Records for it are dropped.
  virtual bool IsGone(int /*peer*/) const { return false; }
  // After this call, a record that is there, or comes, rings this rank's doorbell.
  virtual void PrepareToSleep() {}
  // Tells the peers that this process may end. Call it until it returns true: then its end loses
  // nothing that it has sent.
  virtual bool TakeLeave() { return true; }
};

}  // namespace limpid::btl

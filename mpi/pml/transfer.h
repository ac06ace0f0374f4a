#pragma once

#include <array>
#include <cstdint>

#include "base/list.h"
#include "base/recycled.h"
#include "btl/remote_memory.h"
#include "mpi/datatype/buffer.h"
#include "mpi/pml/envelope.h"
#include "mpi/pml/label.h"
#include "mpi/pml/match_table.h"

namespace limpid::mpi::pml {

class Observer {
 public:
  // Runs inside progress. It may destroy the transfer.
  virtual void OnDone() = 0;

 protected:
  ~Observer() = default;
};

// One side of a message on its way. Its owner sets the request fields, starts it, and keeps it and
// its buffer in place until it is done; then it may be started again.
struct Transfer : Pinned {
  void Finish() {
    done = true;
    if (observer != nullptr) observer->OnDone();
  }

  bool done = false;
  bool cancelled = false;
  Observer* observer = nullptr;

  // A send's label goes with the message, and a receive's with the answer to an offer.
  [[no_unique_address]] Label label;
  [[no_unique_address]] Label peer_label;

  // The protocol's own.
  uint32_t id = 0;  // Nonzero while the peer may name it.
  Count moved = 0;
  Count to_move = 0;
  std::unique_ptr<btl::RemoteMemory::Registration> pinned;
};

struct Send : Transfer {
  // The request.
  int peer = 0;  // A process.
  Envelope envelope{};
  ConstBuffer data;
  bool synchronous = false;

  // The protocol's own.
  uint32_t receive_id = 0;  // Nonzero while it streams.
  Link<Send> link{this};
};

struct Receive : Transfer {
  bool is_truncated() const { return message_size > buffer.size(); }
  Count received_size() const { return to_move; }

  // The request.
  Envelope pattern{};
  Buffer buffer;

  // The result.
  Envelope matched{};
  int sender = 0;  // A process.
  Count message_size = 0;

  // The protocol's own.
  uint64_t sequence = 0;
  MatchEntry<Receive> entry;
};

// What the first fragment of a message says.
struct Offer {
  int peer;
  Envelope envelope;
  Count size;
  uint32_t send_id = 0;  // Nonzero if the sender waits for an answer.
  Address address = 0;   // Of the data in the sender, if it is contiguous.
  uint32_t key = 0;
  ConstBytes payload;  // All of the data, or none.
  [[no_unique_address]] Label label;
};

// A message that came before its receive.
struct Message final : Pinned, Recycled<Message> {
  static constexpr size_t kPatterns = 4;

  // A payload up to this size needs no allocation. The debug build lets Valgrind see each.
  static constexpr size_t kShort = kChecked ? 0 : 256;

  explicit Message(const Offer& first) : offer(first) {
    const size_t size = first.payload.size();
    if (size > kShort) storage = ByteArray(size);
    std::byte* const copy = size > kShort ? storage.data() : short_storage.data();
    CopyBytes(copy, first.payload);
    offer.payload = {copy, size};
  }

  Offer offer;
  ByteArray storage;
  // One for each kind of pattern that matches it.
  std::array<MatchEntry<Message>, kPatterns> entries;
  Link<Message> arrival{this};
  std::array<std::byte, kShort> short_storage;
};

}  // namespace limpid::mpi::pml

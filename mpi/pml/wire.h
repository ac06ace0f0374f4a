#pragma once

#include <cstdint>

#include "btl/transport.h"
#include "mpi/pml/envelope.h"
#include "mpi/pml/label.h"

// A small message is one kEager fragment. Any other starts with kOffer; once it is matched, the
// receiver either has the data or copies it, and says kDone, or asks for it with kClearToSend.
// In the debug build, a Label follows the header of each of these but kData and kHead.
//
// Where the data must be streamed, its head follows the offer unasked, to fill the round trip. A
// receiver that was not expecting the message drops it, and so stores nothing.
namespace limpid::mpi::pml::wire {

inline constexpr size_t kMaxPayload = 8192;
inline constexpr size_t kMaxHead = 4 * kMaxPayload;

struct Offer {
  Envelope envelope;
  int64_t size;
  uint64_t address;
  uint32_t send_id;
  uint32_t key;  // For a peer that is not near, the data can be read by RDMA if it has an address.
};

static_assert(sizeof(Offer) + Label::kMaxWireSize + kMaxPayload <= btl::kMaxFragmentSize);

struct ClearToSend {
  uint32_t send_id;
  uint32_t receive_id;
  int64_t size;  // Less than was offered if the receive is too short.
  uint64_t takes_head;
};

struct Data {
  uint64_t id;  // Of the receive.
};

struct Done {
  uint32_t send_id;
  uint32_t was_cancelled;
};

}  // namespace limpid::mpi::pml::wire

#pragma once

#include <cstdint>

#include "btl/transport.h"
#include "mpi/check/label.h"
#include "mpi/pml/envelope.h"

// A small message is one kEager fragment. Any other starts with kOffer; once it is matched, the
// receiver either has the data or copies it, and says kDone, or asks for it with kClearToSend.
// In the debug build, a Label follows the header of each of these but kData and kHead.
//
// Between hosts, the head of the data follows the offer unasked, to fill the round trip. A receiver
// that was not expecting the message drops it, and so stores nothing.
namespace limpid::mpi::pml::wire {

inline constexpr btl::Tag kEager = 1;  // An Envelope, then the data.
inline constexpr btl::Tag kOffer = 2;  // A small synchronous send appends its data.
inline constexpr btl::Tag kClearToSend = 3;
inline constexpr btl::Tag kData = 4;
inline constexpr btl::Tag kDone = 5;
inline constexpr btl::Tag kCancel = 6;    // The id of a send.
inline constexpr btl::Tag kThrottle = 7;  // A uint32_t: whether to send only offers from now on.
inline constexpr btl::Tag kHead = 12;     // Like kData, but the id is that of the send.

inline constexpr size_t kMaxPayload = 8192;
inline constexpr size_t kMaxHead = 4 * kMaxPayload;

struct Offer {
  Envelope envelope;
  int64_t size;
  uint64_t address;
  uint32_t send_id;
  uint32_t key;  // For a peer that is not near, the data can be read by RDMA if it has an address.
};
inline constexpr size_t kMaxLabel =
    kChecked ? sizeof(check::Label::Facts) +
                   (1 + check::VectorClock::kMaxRanks) * sizeof(check::VectorClock::Time)
             : 0;
static_assert(sizeof(Offer) + kMaxLabel + kMaxPayload <= btl::kMaxFragmentSize);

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

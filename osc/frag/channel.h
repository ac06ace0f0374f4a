#pragma once

#include <cstdint>

#include "btl/endpoint.h"
#include "mpi/check/vector_clock.h"
#include "osc/frag/wire.h"

namespace limpid::osc {

// The way from this rank's window to one peer's.
struct Channel {
  // `fill` writes the `size` bytes after the header.
  template <class Fill>
  void Send(btl::Tag tag, size_t size, const Fill& fill) const {
    endpoint.Send(tag, sizeof header + size,
                  [&](std::byte* to) { fill(Bytes(btl::WriteHeader(to, header), size)); });
  }

  void Send(btl::Tag tag) const { endpoint.Send(tag, header); }

  void SendClock(const mpi::check::VectorClock& clock) const {
    Send(wire::kTargetClock, clock.wire_size(), [&](Bytes to) { clock.Write(to.data()); });
  }

  int peer;  // A process.
  btl::Endpoint& endpoint;
  wire::Header header;
};

}  // namespace limpid::osc

#pragma once

#include <cstdint>

#include "btl/endpoint.h"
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

  void SendNote(ConstBytes note) const {
    Send(btl::tags::kTargetNote, note.size(), [&](Bytes to) { CopyBytes(to.data(), note); });
  }

  int peer;  // A process.
  btl::Endpoint& endpoint;
  wire::Header header;
};

}  // namespace limpid::osc

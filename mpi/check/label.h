#pragma once

#include <cstdint>

#include "mpi/check/signature.h"
#include "mpi/check/vector_clock.h"

namespace limpid::mpi::check {

// What travels with a message in the debug build.
struct Label {
  static constexpr int32_t kNobody = -1;

  struct Facts {
    Signature signature;
    uint32_t site = 0;  // The sending call, in the SiteBook.
    int32_t undefined_from =
        kNobody;  // In a collective: the report number of a rank that gave undefined data.
  };

  size_t wire_size() const { return sizeof facts + clock.wire_size(); }
  std::byte* Write(std::byte* to) const { return clock.Write(btl::WriteHeader(to, facts)); }

  void Read(btl::Reader& reader) {
    facts = reader.Read<Facts>();
    clock.Read(reader);
  }

  Facts facts;
  VectorClock clock;
};

// A Label in the debug build, and nothing, in memory or on the wire, in the optimized one.
class OptionalLabel : public CheckedOnly<Label> {
 public:
  size_t wire_size() const {
    if constexpr (kChecked) return (*this)->wire_size();
    return 0;
  }

  std::byte* Write(std::byte* to) const {
    if constexpr (kChecked) return (*this)->Write(to);
    return to;
  }

  void Read([[maybe_unused]] btl::Reader& reader) {
    if constexpr (kChecked) (*this)->Read(reader);
  }
};

}  // namespace limpid::mpi::check

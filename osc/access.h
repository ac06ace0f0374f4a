#pragma once

#include <cstdint>

#include "mpi/coll/op.h"
#include "osc/regions.h"

namespace limpid::osc {

// What an operation does to the target's memory.
struct Effect {
  enum class Kind : uint8_t {
    kPut,
    kGet,
    kAccumulate,  // By `op`, atomically for each element.
    kCompareAndSwap,
  };

  bool operator==(const Effect&) const = default;

  bool is_atomic() const { return kind >= Kind::kAccumulate; }
  bool replaces() const { return kind != Kind::kCompareAndSwap && op == mpi::OpCode::kReplace; }
  bool has_operand() const { return kind != Kind::kGet && op != mpi::OpCode::kNoOp; }

  // For `size` bytes of the target. Compare-and-swap has the new value, then the expected one.
  size_t OperandSize(size_t size) const {
    if (!has_operand()) return 0;
    return kind == Kind::kCompareAndSwap ? 2 * size : size;
  }

  // Changes the packed bytes of `target` from `offset` on. Unless it is contiguous, `size` is at
  // most kMaxChunk.
  void Apply(const Buffer& target, Count offset, size_t size, ConstBytes operand) const;
  // The same for contiguous memory of any size. It has an operand.
  void Apply(Bytes memory, ConstBytes operand) const;

  Kind kind;
  mpi::OpCode op = mpi::OpCode::kReplace;
  mpi::Primitive primitive = mpi::Primitive::kOpaque;
  uint8_t fetches = 0;  // Whether the origin gets the old contents.
};

inline constexpr size_t kMaxChunk = 8192;

// What the debug build tells the target about an access.
struct Annotation {
  enum class Mode : uint8_t { kActive, kLocked, kUnchecked };

  uint32_t mark;    // Opaque: a listener to `access_issuing` sets it.
  uint32_t fences;  // That the origin has called.
  uint32_t epoch;   // Counts its access epochs, for traces.
  uint16_t element_size;
  Mode mode;
  uint8_t has_request;
};

// One RMA operation, validated, as an engine gets it.
struct Access {
  // The largest piece that splits no element.
  Count ChunkSize() const {
    if (effect.kind != Effect::Kind::kAccumulate) return kMaxChunk;
    const Count element = target.type().map().element->size();
    return Count{kMaxChunk} / element * element;
  }

  Effect effect;
  int rank;
  Buffer target;  // Its address counts from the target's base, which is 0 in a dynamic window.
  Count size;     // The packed bytes of `target` that take part; not 0.
  ConstBuffer operand;
  Buffer result;
  [[no_unique_address]] CheckedOnly<Annotation> annotation{};
};

}  // namespace limpid::osc

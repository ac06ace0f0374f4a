#pragma once

#include <cstdint>

#include "btl/transport.h"
#include "osc/access.h"
#include "osc/target_lock.h"

// Every fragment starts with a Header. A target handles an origin's records in order, and answers
// each fetching access and each kFlush with one kReply, so replies need no ids.
namespace limpid::osc::wire {

inline constexpr btl::Tag kRecords = btl::kUrgent | 1;
inline constexpr btl::Tag kReply = 8;     // Then the old contents; nothing after a kRejected.
inline constexpr btl::Tag kRejected = 9;  // An access was outside the window.
inline constexpr btl::Tag kGranted = 10;
inline constexpr btl::Tag kTargetClock =
    11;  // Debug build: what happened before the next reply or grant.

// For traces: the window's first process, and a count of the windows that it has led.
struct WindowName {
  int32_t leader;
  uint32_t serial;
};

struct Header {
  uint32_t window;  // The receiver's id for it.
  int32_t sender;   // A rank of the window.
  WindowName name;
};

enum class Record : uint8_t {
  kAccess,    // Then an Access and its operand.
  kTypePart,  // Then a TypePart and its bytes.
  kForgetTypes,
  kFlush,
  kLock,  // Then a LockType.
  kInsist,
  kUnlock,

  // The debug build's, in which an Annotation also follows each Access.
  kClock,  // Then the origin's VectorClock.
  kCompleted,
  kFetchesCompleted,
};

// A piece of an operation, complete in itself.
struct Access {
  Effect effect;
  uint32_t size;
  uint64_t type_id;  // 0 for bytes.
  uint64_t displacement;
  int64_t count;   // Of the whole operation.
  int64_t offset;  // In packed bytes.
};
static_assert(sizeof(Header) + sizeof(Record) + sizeof(Access) + kMaxChunk <=
              btl::kMaxFragmentSize);

// A piece of a datatype's description.
struct TypePart {
  uint64_t type_id;
  int64_t extent;
  uint32_t size;
  uint32_t is_last;
};

}  // namespace limpid::osc::wire

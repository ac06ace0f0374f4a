#pragma once

#include <cstdint>

#include "btl/transport.h"
#include "osc/access.h"
#include "osc/target_lock.h"

// Every fragment starts with a Header. A target handles an origin's records in order, and answers
// each fetching access and each kFlush with one kReply, so replies need no ids.
namespace limpid::osc::wire {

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

  kNote,  // Then a uint16_t size, and a note. Debug build, in which an Annotation follows each
          // Access.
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

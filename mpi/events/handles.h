#pragma once

#include <cstdint>

#include "base/event.h"

namespace limpid::mpi {
class Error;
class HandleTable;
class Object;
}  // namespace limpid::mpi

namespace limpid::mpi::events {

// The user gets the first handle to an object, or frees the last.
inline constinit Event<Object&> handle_given;
inline constinit Event<const HandleTable&, uintptr_t> handle_freed;

// With the argument's name. A listener may replace the error by a better one.
inline constinit Event<const HandleTable&, uintptr_t, const char*, Error&> handle_is_invalid;

}  // namespace limpid::mpi::events

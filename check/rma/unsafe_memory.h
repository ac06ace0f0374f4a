#pragma once

#include <sys/types.h>

#include "base/bytes.h"

// Memory that the program may have protected or unmapped, which a check must read without a crash.
namespace limpid::check::rma {

// Reads a leading part of `from`, up to a page that is protected or gone. Memcheck takes the result
// as defined. Returns -1 if the kernel forbids it.
ssize_t ReadSafely(ConstBytes from, std::byte* to);

// Whether loads would work now. It takes a fraction of that time, and says no where it cannot tell.
bool IsReadable(ConstBytes range);

}  // namespace limpid::check::rma

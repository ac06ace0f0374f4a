#pragma once

#include <cstddef>

#include "base/bytes.h"
#include "base/function_ref.h"

namespace limpid::memchecker {

// Computes `out`, which may be `left` or `right`, by an operation that works element by element,
// and that may branch on its operands. An element of the result is undefined if either operand's
// was, and Valgrind has nothing to report. `is_padding` names the bytes of an element that do not
// count. Call it only if Tracking().
void CombineElements(ConstBytes left, ConstBytes right, Bytes out, size_t element_size,
                     FunctionRef<bool(size_t offset)> is_padding,
                     FunctionRef<void(ConstBytes left, ConstBytes right, Bytes out)> combine);

}  // namespace limpid::memchecker

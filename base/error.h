#pragma once

#include <stdexcept>
#include <string_view>

#include "base/text.h"

namespace limpid {

// A failure that has no MPI error class of its own. Its text is for the user.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Pieces>
[[noreturn]] void Fail(const Pieces&... pieces) {
  throw Failure(Cat(pieces...));
}

// Fails with "cannot `action`: " and the text of errno.
[[noreturn]] void FailWithErrno(std::string_view action);

// Writes to standard error in one piece, so that threads and ranks do not interleave. Of the
// control characters, only line ends get through.
void PrintDiagnostic(std::string_view text);

}  // namespace limpid

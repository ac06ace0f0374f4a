#include "base/error.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/descriptor.h"

namespace limpid {

void FailWithErrno(std::string_view action) {
  const int cause = errno;
  Fail("cannot ", action, ": ", std::strerror(cause));
}

void PrintDiagnostic(std::string_view text) { WriteAll(STDERR_FILENO, Printable(text, true)); }

}  // namespace limpid

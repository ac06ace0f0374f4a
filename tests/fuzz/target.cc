#include "tests/fuzz/target.h"

#include <sys/mman.h>

#include <cstdlib>

#include "base/error.h"

namespace limpid::fuzz {

bool Accepts(std::string_view input) {
  try {
    Decode(input);
    return true;
  } catch (const Failure& failure) {
    Require(*failure.what() != '\0', "an error has a text");
  }
  return false;
}

void Require(bool holds, const char* promise) {
  if (holds) return;
  PrintDiagnostic(Cat("it is not true that ", promise, "\n"));
  std::abort();
}

InputFile::InputFile(std::string_view contents) : file_(memfd_create("input", MFD_CLOEXEC)) {
  Require(WriteAll(file_.get(), contents), "the input can be stored");
}

std::string InputFile::path() const { return Cat("/proc/self/fd/", file_.get()); }

}  // namespace limpid::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  limpid::fuzz::Accepts({data, size});
  return 0;
}

#pragma once

#include <memory>
#include <vector>

#include "base/descriptor.h"
#include "base/pinned.h"
#include "diag/code_address.h"

namespace limpid {

// Catches the first store to a byte with a debug register: by this thread, or one that it starts.
// A process has one at a time. The library lock guards it.
class Breakpoint : Pinned {
 public:
  // Null where the kernel refuses or a trap would do harm: under Valgrind it corrupts the program,
  // and a debugger would stop.
  static std::unique_ptr<Breakpoint> Arm(Address byte);
  ~Breakpoint();

  // Innermost first. Empty if there was no store.
  std::vector<CodeAddress> FramesOfStore() const;

 private:
  explicit Breakpoint(Descriptor event) : event_(std::move(event)) {}

  Descriptor event_;
};

}  // namespace limpid

#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"

namespace limpid {

struct MappedRegion {
  Address start;
  Address end;
  bool is_writable;
  bool is_shared;  // Other processes may write to it.
  std::string path;
};

// Of a process by its id, or of "self". Empty if that cannot be read.
std::vector<MappedRegion> MemoryMapOf(std::string_view process);

}  // namespace limpid

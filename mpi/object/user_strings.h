#pragma once

#include <mpi.h>

#include <string>
#include <string_view>

namespace limpid::mpi {

// Writes as much of `text` as fits in `capacity` bytes, with a terminator. Returns its length.
inline int ReturnString(std::string_view text, char* out, size_t capacity) {
  const size_t length = text.copy(out, capacity - 1);
  out[length] = '\0';
  return static_cast<int>(length);
}

// An object's name as the standard keeps it: cut to fit, and without trailing spaces.
inline std::string ObjectName(std::string_view name) {
  name = name.substr(0, MPI_MAX_OBJECT_NAME - 1);
  return std::string(name.substr(0, name.find_last_not_of(' ') + 1));
}

}  // namespace limpid::mpi

#pragma once

#include <sys/random.h>

#include <array>
#include <cstdint>

#include "base/error.h"

namespace limpid {

inline uint64_t RandomNumber() {
  uint64_t number = 0;
  if (getrandom(&number, sizeof number, 0) != sizeof number) FailWithErrno("get random bytes");
  return number;
}

// Whoever shows it may connect.
struct Secret {
  static Secret Random() { return {{RandomNumber(), RandomNumber()}}; }

  // Takes as long wherever the two differ.
  bool Matches(const Secret& other) const {
    return ((words[0] ^ other.words[0]) | (words[1] ^ other.words[1])) == 0;
  }

  std::array<uint64_t, 2> words;
};

}  // namespace limpid

#pragma once

#include <cstdint>
#include <string_view>

namespace limpid {

// Not for secrets. Each bit of the result depends on every bit of both arguments.
constexpr uint64_t Mix(uint64_t seed, uint64_t value) {
  constexpr uint64_t kOdd = 0xD6E8FEB86659FD93;
  for (const uint64_t part : {value, uint64_t{0x9E3779B97F4A7C15}}) {
    seed = (seed ^ seed >> 32) * kOdd + part;
    seed = (seed ^ seed >> 29) * kOdd;
  }
  return seed ^ seed >> 32;
}

constexpr uint64_t Hash(std::string_view text) {
  uint64_t hash = 1;
  for (const char letter : text) hash = Mix(hash, static_cast<unsigned char>(letter));
  return hash;
}

}  // namespace limpid

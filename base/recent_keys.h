#pragma once

#include <array>
#include <cstdint>

namespace limpid {

// A quick hash of a few numbers. Its upper bits are the best.
template <class... Parts>
constexpr uint64_t KeyOf(Parts... parts) {
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
  uint64_t key = kOdd;
  ((key = (key ^ key >> 32 ^ static_cast<uint64_t>(parts)) * kOdd), ...);
  return key;
}

// Remembers most of the latest results of KeyOf, for work that need not be repeated, but may be.
class RecentKeys {
 public:
  bool Has(uint64_t key) const { return keys_[key >> kShift] == key; }
  void Add(uint64_t key) { keys_[key >> kShift] = key; }

 private:
  static constexpr int kShift = 64 - 9;

  std::array<uint64_t, size_t{1} << (64 - kShift)> keys_{};
};

}  // namespace limpid

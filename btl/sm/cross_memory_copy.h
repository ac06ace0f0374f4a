#pragma once

#include <sys/types.h>
#include <sys/uio.h>

#include <array>
#include <cstdint>

#include "base/bytes.h"

namespace limpid::btl::sm {

// Copies between this process and another in few system calls, with no help from the other.
class CrossMemoryCopy {
 public:
  enum class Direction : uint8_t { kRead, kWrite };

  CrossMemoryCopy(pid_t process, Direction direction) : process_(process), direction_(direction) {}

  // The copy happens at some time before Finish returns.
  void Add(Bytes local, Address remote);

  // Whether every byte was copied.
  [[nodiscard]] bool Finish();

 private:
  struct Ranges {
    bool is_full() const { return count == items.size(); }
    void Append(std::byte* start, size_t size);

    std::array<iovec, 256> items;
    size_t count = 0;
  };

  void Submit();

  const pid_t process_;
  const Direction direction_;
  Ranges local_;
  Ranges remote_;
  size_t pending_ = 0;
  bool failed_ = false;
};

}  // namespace limpid::btl::sm

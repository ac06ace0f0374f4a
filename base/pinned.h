#pragma once

namespace limpid {

// A base for objects that others point to, and that therefore are neither copied nor moved.
class Pinned {
 public:
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;

 protected:
  constexpr Pinned() = default;
  ~Pinned() = default;
};

}  // namespace limpid

#pragma once

#include <cstddef>
#include <new>
#include <utility>

#include "base/build.h"

namespace limpid {

// A base for a final class T whose objects come and go by the message: their memory is kept for the
// next ones. The library lock guards it. The debug build keeps none, so that Valgrind sees each.
template <class T>
class Recycled {
 public:
  static void* operator new(size_t size) {
    if (kChecked || spares_.first == nullptr) return ::operator new(size);
    ++spares_.room;
    return std::exchange(spares_.first, spares_.first->next);
  }

  static void operator delete(void* block) {
    if (kChecked || spares_.room == 0) {
      ::operator delete(block);
    } else {
      --spares_.room;
      spares_.first = new (block) Spare{spares_.first};
    }
  }

 private:
  friend T;
  Recycled() = default;

  struct Spare {
    Spare* next;
  };
  struct Spares {
    Spare* first;
    int room;
  };
  static constinit inline Spares spares_{nullptr, 512};
};

}  // namespace limpid

#pragma once

#include "mpi/runtime/runtime.h"

namespace limpid::check {

// A rule's state that lives as long as the Runtime, and is made from it. If it must be there before
// its first use, subscribe `Create` to `runtime_created`.
template <class T>
class PerRuntime {
 public:
  static void Create(mpi::Runtime& runtime) {
    instance_ = &runtime.annex->Get<Kept>(runtime).value;
  }
  static T& Get() {
    if (instance_ == nullptr) Create(mpi::runtime());
    return *instance_;
  }

 private:
  // A fuzz target makes one Runtime after another.
  struct Forgetter : Pinned {
    ~Forgetter() { instance_ = nullptr; }
  };
  struct Kept {
    explicit Kept(mpi::Runtime& runtime) : value(runtime) {}

    Forgetter forgetter;
    T value;
  };

  static inline T* instance_ = nullptr;
};

}  // namespace limpid::check

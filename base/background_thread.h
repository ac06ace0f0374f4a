#pragma once

#include <pthread.h>

#include "base/pinned.h"

namespace limpid {

// A thread of the library's own, which takes none of the program's signals. The destructor joins.
class BackgroundThread : Pinned {
 public:
  BackgroundThread(void* (*run)(void*), void* argument);
  ~BackgroundThread();

  static int count() { return count_; }

 private:
  static inline int count_ = 0;
  pthread_t thread_{};
};

}  // namespace limpid

#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace limpid::check {

pid_t ThisThread();

// Finds the threads that only another thread of this process can wake: those in a join, or at a
// mutex, condition or barrier of the process's own, without a time limit.
class SleepingThreads {
 public:
  // Since when all threads but these and the library's own have slept so, if they have. It takes
  // two calls to be sure of a thread, which has then not run in between.
  std::optional<int64_t> AllOthersSince(const std::set<pid_t>& awake);

 private:
  struct Sleep {
    int64_t switches;
    int64_t since;
  };

  std::map<pid_t, Sleep> sleeps_;
};

}  // namespace limpid::check

#pragma once

#include <sys/time.h>

#include <csignal>
#include <cstdlib>
#include <ctime>

namespace limpid::test {

// Chaos for the optimized library, whose lock-free paths have none of their own. If JITTER is set,
// a signal stalls the process at arbitrary instructions.
inline void StartJitterIfAsked() {
  if (std::getenv("JITTER") == nullptr) return;
  struct sigaction action{};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int) {
    constexpr long kLongestStall = 60'000;
    const auto now = [] {
      timespec time{};
      clock_gettime(CLOCK_MONOTONIC, &time);
      return time.tv_sec * 1'000'000'000 + time.tv_nsec;
    };
    for (const long start = now(); now() - start < start % 7919 * 7919 % kLongestStall;) {
    }
  };
  sigaction(SIGALRM, &action, nullptr);
  const itimerval often{{0, 211}, {0, 211}};
  setitimer(ITIMER_REAL, &often, nullptr);
}

}  // namespace limpid::test

#include "base/futex.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/descriptor.h"
#include "base/text.h"

namespace limpid {
namespace {

bool IsAsleep(pid_t process) {
  return ReadFile(Cat("/proc/", process, "/stat"), 4096).value_or("").find(") S ") !=
         std::string::npos;
}

TEST(Doorbell, KnowsWhetherTheLastSleeperThatItWokeHasRun) {
  void* page = mmap(nullptr, PageSize(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  Doorbell& bell = *new (page) Doorbell;
  const pid_t sleeper = fork();
  ASSERT_GE(sleeper, 0);
  if (sleeper == 0) {
    bell.Sleep(bell.Arm(), -1);
    _exit(0);
  }
  while (!IsAsleep(sleeper)) usleep(1000);
  kill(sleeper, SIGSTOP);
  waitpid(sleeper, nullptr, WUNTRACED);
  EXPECT_FALSE(Doorbell::IsLastWokenStillAsleep(INT64_MAX));
  bell.Ring();
  EXPECT_TRUE(Doorbell::IsLastWokenStillAsleep(INT64_MAX));
  EXPECT_FALSE(Doorbell::IsLastWokenStillAsleep(0));
  kill(sleeper, SIGCONT);
  waitpid(sleeper, nullptr, 0);
  EXPECT_FALSE(Doorbell::IsLastWokenStillAsleep(INT64_MAX));
}

}  // namespace
}  // namespace limpid

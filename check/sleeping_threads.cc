#include "check/sleeping_threads.h"

#include <dirent.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "base/background_thread.h"
#include "base/clock.h"
#include "base/descriptor.h"
#include "base/text.h"

namespace limpid::check {
namespace {

std::set<pid_t> AllThreads() {
  const std::unique_ptr<DIR, int (*)(DIR*)> tasks(opendir("/proc/self/task"), closedir);
  std::set<pid_t> threads;
  while (const dirent* entry = tasks ? readdir(tasks.get()) : nullptr) {
    if (const std::optional<int64_t> id = ParseInteger(entry->d_name))
      threads.insert(static_cast<pid_t>(*id));
  }
  return threads;
}

std::string Read(pid_t thread, const char* file) {
  return ReadFile(Cat("/proc/self/task/", thread, "/", file), 1 << 16).value_or("");
}

bool WaitsForSibling(pid_t thread, const std::set<pid_t>& threads) {
  const std::string line = Read(thread, "syscall");
  std::vector<uint64_t> words;
  for (const std::string_view word : Split(line, ' '))
    words.push_back(std::strtoull(std::string(word).c_str(), nullptr, 0));
  if (words.size() < 5 || words[0] != SYS_futex || words[4] != 0) return false;
  const uint64_t command = words[2] & 0x7F;
  // A join waits on the other's id, in a word that the kernel clears.
  return (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) &&
         ((words[2] & FUTEX_PRIVATE_FLAG) != 0 || threads.contains(static_cast<pid_t>(words[3])));
}

int64_t SwitchesOf(pid_t thread) {
  const std::string status = Read(thread, "status");
  int64_t switches = 0;
  for (const std::string_view line : Split(status, '\n')) {
    if (line.find("ctxt_switches:") != std::string_view::npos)
      switches += ParseInteger(Trim(line.substr(line.find(':') + 1))).value_or(0);
  }
  return switches;
}

}  // namespace

pid_t ThisThread() { return static_cast<pid_t>(syscall(SYS_gettid)); }

std::optional<int64_t> SleepingThreads::AllOthersSince(const std::set<pid_t>& awake) {
  const std::set<pid_t> threads = AllThreads();
  const std::map<pid_t, Sleep> earlier = std::exchange(sleeps_, {});
  int64_t since = 0;
  int unexplained = 0;
  for (const pid_t thread : threads) {
    if (awake.contains(thread)) continue;
    const int64_t switches = WaitsForSibling(thread, threads) ? SwitchesOf(thread) : 0;
    const auto known = earlier.find(thread);
    if (known != earlier.end() && known->second.switches == switches) {
      since = std::max(since, sleeps_.insert(*known).first->second.since);
      continue;
    }
    if (switches != 0) sleeps_[thread] = {switches, Now()};
    ++unexplained;
  }
  // The library's own threads never sleep without a limit.
  if (threads.empty() || unexplained > BackgroundThread::count()) return std::nullopt;
  return since;
}

}  // namespace limpid::check

#include "job/last_words.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>

#include "base/error.h"
#include "job/job.h"

namespace limpid {
namespace {

int listener = -1;
pid_t listener_owner = 0;  // A forked child speaks for no rank.

}  // namespace

void SetListenerForLastWords(int socket) {
  listener = socket;
  listener_owner = getpid();
}

bool HasListenerForLastWords() { return listener_owner == getpid(); }

void TellLastWords(std::string_view line) {
  send(listener, line.data(), line.size(), MSG_NOSIGNAL);
}

void Die(std::string_view cause) {
  std::fflush(nullptr);
  if (HasListenerForLastWords()) {
    TellLastWords(Cat("cmd=", kFatalCommand, " cause=", PercentEncoded(cause), "\n"));
  } else {
    PrintDiagnostic(Cat("limpid: ", Job::DescribeThisProcess(), " failed: ", cause, "\n"));
    AskOtherLauncherToEndJob(1);
  }
  _exit(1);
}

}  // namespace limpid

#include "base/error.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/descriptor.h"
#include "base/job.h"

namespace limpid {
namespace {

int listener = -1;
pid_t listener_owner = 0;  // A forked child speaks for no rank.

}  // namespace

void FailWithErrno(std::string_view action) {
  const int cause = errno;
  Fail("cannot ", action, ": ", std::strerror(cause));
}

void PrintDiagnostic(std::string_view text) { WriteAll(STDERR_FILENO, text); }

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

#include "job/last_words.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "job/job.h"
#include "job/launch_protocol.h"

namespace limpid {
namespace {

int listener = -1;
pid_t listener_owner = 0;  // A forked child speaks for no rank.

}  // namespace

void SetListenerForLastWords(int socket) {
  listener = socket;
  listener_owner = getpid();
}

void FindListenerForLastWords() {
  const char* socket = std::getenv(launch::kPmiDescriptor);
  if (socket != nullptr && std::getenv(launch::kFirstNumber) != nullptr)
    SetListenerForLastWords(static_cast<int>(ParseInteger(socket).value_or(-1)));
}

bool HasListenerForLastWords() { return listener_owner == getpid(); }

void TellLastWords(std::string_view line) {
  while (!line.empty()) {
    const ssize_t sent = send(listener, line.data(), line.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) line.remove_prefix(sent);
  }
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

// mpiexec --memcheck preloads this into everything that a rank runs. Before any other code of a
// process, it replaces an MPI program by Valgrind running that program. So launchers and scripts
// may come first, and their helpers run natively.
//
// It runs even before libc's constructor, so it has no `environ`, and it uses no C++ runtime.

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "job/launch_protocol.h"

// Null unless the process has started with an MPI library, or with Python, which loads one late.
#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] int PMPI_Init(int* argc, char*** argv);
[[gnu::weak]] int Py_IsInitialized();
}
#pragma GCC visibility pop

namespace limpid::memchecker {
namespace {

constexpr const char* kSelf = "/proc/self/exe";

char** Find(char** variables, std::string_view name) {
  for (; *variables != nullptr; ++variables) {
    if (std::strncmp(*variables, name.data(), name.size()) == 0 && (*variables)[name.size()] == '=')
      return variables;
  }
  return nullptr;
}

char* ValueOf(char** variables, std::string_view name) {
  char** entry = Find(variables, name);
  return entry == nullptr ? nullptr : *entry + name.size() + 1;
}

size_t LengthOf(char** list) {
  size_t length = 0;
  while (list[length] != nullptr) ++length;
  return length;
}

bool IsThisProgram(const char* path) {
  struct stat own{};
  struct stat other{};
  return path != nullptr && std::strchr(path, '/') != nullptr && stat(kSelf, &own) == 0 &&
         stat(path, &other) == 0 && own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

// Any program outside the system's folders might load MPI later.
bool MayUseMpi(std::string_view program) {
  if (PMPI_Init != nullptr || Py_IsInitialized != nullptr) return true;
  return std::ranges::none_of(std::array{"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/"},
                              [&](const char* folder) { return program.starts_with(folder); });
}

// Returns the end for Valgrind, or -1.
int GivePipeToAgent(int socket, bool is_named) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return -1;
  char flag = is_named ? 1 : 0;
  iovec text{&flag, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{nullptr, 0, &text, 1, control.data(), control.size(), 0};
  *CMSG_FIRSTHDR(&message) = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), ends.data(), sizeof(int));
  const bool is_sent = sendmsg(socket, &message, MSG_NOSIGNAL) == 1;
  close(ends[0]);
  if (!is_sent) close(ends[1]);
  return is_sent ? ends[1] : -1;
}

struct Word {
  Word() = default;
  Word(const char* name, const char* joint, uint64_t number) {
    std::snprintf(text.data(), text.size(), "%s%s%lu", name, joint, number);
  }
  std::array<char, 64> text{};
};

// `command` is Valgrind with its options, which override those that are added here.
[[noreturn]] void RunValgrind(char* command, int xml, char* program, char** arguments,
                              char** variables) {
  // By itself Valgrind gives at most 16 MB of stack, and takes a frame over 2 MB for another stack.
  constexpr rlim_t kLargestStack = rlim_t{2047} << 20;
  constexpr rlim_t kDefaultStack = 16 << 20;
  constexpr rlim_t kLeastFrame = 64 << 20;  // A thread's stack may be larger than the limit.
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  const rlim_t stack = std::min(limit.rlim_cur, kLargestStack);
  const char* chosen = ValueOf(variables, "VALGRIND_OPTS");
  const auto unless_chosen = [&](const char* option, bool is_needed, rlim_t value) {
    const bool is_left = is_needed && (chosen == nullptr || std::strstr(chosen, option) == nullptr);
    return is_left ? Word(option, "=", value) : Word();
  };
  std::array options{Word("--xml-fd", "=", xml),
                     unless_chosen("--main-stacksize", stack > kDefaultStack, stack),
                     unless_chosen("--max-stackframe", true, std::max(stack, kLeastFrame))};
  const size_t most_words = std::strlen(command) + options.size() + LengthOf(arguments) + 1;
  auto** const words = static_cast<char**>(std::calloc(most_words, sizeof(char*)));
  char** next = words;
  for (char* end = nullptr; (end = std::strchr(command, launch::kWordEnd)) != nullptr;
       command = end + 1) {
    *end = '\0';
    *next++ = command;
    if (next != words + 1) continue;
    for (Word& option : options) {
      if (option.text[0] != '\0') *next++ = option.text.data();
    }
  }
  *next++ = program;
  std::copy_n(arguments + 1, LengthOf(arguments + 1), next);

  const std::array<char, 3> joint{'=', launch::kValgrindStarts};
  Word stage(launch::kValgrindStage, joint.data(), getpid());
  auto** const entries = static_cast<char**>(std::calloc(LengthOf(variables) + 2, sizeof(char*)));
  std::copy_n(variables, LengthOf(variables), entries);
  char** old_stage = Find(entries, launch::kValgrindStage);
  *(old_stage != nullptr ? old_stage : entries + LengthOf(variables)) = stage.text.data();
  execve(words[0], words, entries);
  dprintf(STDERR_FILENO, "limpid: cannot run Valgrind: %s\n", strerror(errno));
  _exit(126);
}

[[gnu::constructor]] void StartValgrind(int count, char** arguments, char** variables) {
  char* stage = ValueOf(variables, launch::kValgrindStage);
  if (stage != nullptr && stage[0] != '\0' && std::atoi(stage + 1) == getpid()) {  // NOLINT
    if (stage[0] == launch::kValgrindStarts) {
      if (RUNNING_ON_VALGRIND != 0) stage[0] = launch::kValgrindRuns;
      return;  // Otherwise this is one of Valgrind's own launchers.
    }
    stage[0] = '-';  // The process has left Valgrind by exec.
  }
  const char* socket = ValueOf(variables, launch::kValgrindSocket);
  const char* command = ValueOf(variables, launch::kValgrindCommand);
  std::array<char, PATH_MAX> path{};
  if (socket == nullptr || command == nullptr || count == 0 || RUNNING_ON_VALGRIND != 0 ||
      readlink(kSelf, path.data(), path.size() - 1) <= 0 ||
      std::string_view(std::strrchr(path.data(), '/')).starts_with("/valgrind"))
    return;
  const bool is_named = IsThisProgram(ValueOf(variables, launch::kNamedProgram));
  if (!is_named && !MayUseMpi(path.data())) return;
  const int xml = GivePipeToAgent(std::atoi(socket), is_named);  // NOLINT
  if (xml < 0) return;  // The launcher will say that the rank was not under Memcheck.
  // Python finds its virtual environment by the name under which it was started.
  auto* executed = reinterpret_cast<char*>(getauxval(AT_EXECFN));
  char* program = IsThisProgram(arguments[0]) ? arguments[0]
                  : IsThisProgram(executed)   ? executed
                                              : path.data();
  RunValgrind(strdup(command), xml, program, arguments, variables);
}

}  // namespace
}  // namespace limpid::memchecker

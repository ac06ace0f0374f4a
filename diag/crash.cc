#include "diag/crash.h"

#include <unistd.h>
#include <unwind.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "diag/symbolizer.h"
#include "job/job.h"
#include "job/last_words.h"

// Until the launcher has been told, nothing here allocates: the heap may be what broke.
namespace limpid {
namespace {

struct Stack {
  std::array<uintptr_t, 256> frames;
  size_t depth;
  bool is_past_handler;
};

std::array<char, 128 << 10> spare_stack;  // For when the program's has overflowed.
std::array<char, 32 << 10> message;
std::array<char, PATH_MAX> program;
std::atomic<int> fatal_signal{0};

// Each address is that of the instruction after the one that was running.
_Unwind_Reason_Code AddFrame(_Unwind_Context* context, void* argument) {
  Stack& stack = *static_cast<Stack*>(argument);
  int was_interrupted = 0;
  const uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
  stack.is_past_handler = stack.is_past_handler || was_interrupted != 0;
  if (stack.is_past_handler) stack.frames[stack.depth++] = address + was_interrupted;
  return stack.depth == stack.frames.size() ? _URC_END_OF_STACK : _URC_NO_REASON;
}

void TellLauncher(std::string_view command, int signal, const Stack& stack) {
  size_t size = 0;
  const auto add = [&](const char* format, auto... values) {
    size += std::snprintf(&message[size], message.size() - size, format, values...);
  };
  add("cmd=%s signal=%d stack=,", command.data(), signal);
  const char* last_name = nullptr;
  for (size_t i = 0; i < stack.depth; ++i) {
    const LoadedModule module = ModuleAt(stack.frames[i] - 1);
    if (module.name == nullptr) continue;
    std::string_view path = module.name[0] == '\0' ? program.data() : module.name;
    if (std::exchange(last_name, module.name) == module.name) path = {};
    if (size + 3 * path.size() + 64 > message.size()) break;
    for (const char letter : path) add("%%%02X", static_cast<unsigned char>(letter));
    add(",%lu,,", stack.frames[i] - 1 - module.bias);
  }
  message[size++] = '\n';
  TellLastWords({message.data(), size});
}

void OnStackSignal(int signal) {
  const int saved_errno = errno;
  static Stack stack;
  stack = {};
  _Unwind_Backtrace(AddFrame, &stack);
  if (HasListenerForLastWords() && fatal_signal == 0) TellLauncher(kStackCommand, signal, stack);
  errno = saved_errno;
}

void DieOfFatalSignal(int /*alarm*/) {
  std::signal(fatal_signal, SIG_DFL);
  raise(fatal_signal);
}

void Print(int signal, const Stack& stack) {
  std::signal(SIGALRM, DieOfFatalSignal);
  alarm(5);
  std::vector<CodeAddress> frames;
  frames.reserve(stack.depth);
  for (size_t i = 0; i < stack.depth; ++i)
    frames.push_back(CodeAddress::OfCall(PointerTo(stack.frames[i])));
  Symbolizer symbolizer;
  PrintDiagnostic(Cat("limpid: ", Job::DescribeThisProcess(), " was killed by ", SignalName(signal),
                      "; ", CureForSignal(signal), "\n", DescribeStack(frames, symbolizer)));
}

void OnFatalSignal(int signal) {
  if (int none = 0; fatal_signal.compare_exchange_strong(none, signal)) {
    static Stack stack;
    _Unwind_Backtrace(AddFrame, &stack);
    if (HasListenerForLastWords()) {
      TellLauncher(kCrashCommand, signal, stack);
    } else {
      Print(signal, stack);
      AskOtherLauncherToEndJob(128 + signal);
    }
  }
  DieOfFatalSignal(0);
}

void FindProgram() {
  if (readlink("/proc/self/exe", program.data(), program.size() - 1) < 0) program[0] = '\0';
}

constexpr std::array kFatalSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

}  // namespace

void ReportCrashes() {
  if (IsUnderValgrind()) return;  // It prints the stack itself.
  FindProgram();
  stack_t spare{};
  if (sigaltstack(nullptr, &spare) == 0 && (spare.ss_flags & SS_DISABLE) != 0) {
    spare = {spare_stack.data(), 0, spare_stack.size()};
    sigaltstack(&spare, nullptr);
  }
  for (const int signal : kFatalSignals) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = OnFatalSignal;
    action.sa_flags = SA_ONSTACK | SA_NODEFER;
    sigaction(signal, &action, nullptr);
  }
}

void ReportCrashesOfFortran() {
  if (IsUnderValgrind()) return;
  for (const int signal : kFatalSignals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    const char* module = ModuleAt(reinterpret_cast<Address>(action.sa_handler)).name;
    if (module != nullptr && BaseName(module).starts_with("libgfortran"))
      std::signal(signal, SIG_DFL);
  }
  ReportCrashes();
}

void ReportStackOnSignal() {
  FindProgram();
  struct sigaction action{};
  if (sigaction(kStackSignal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_handler = OnStackSignal;
  action.sa_flags = SA_RESTART;
  sigaction(kStackSignal, &action, nullptr);
}

std::string SignalName(int signal) {
  // glibc has these only from 2.32 on.
  const std::vector<std::string_view> names = Split(
      "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP "
      "TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH POLL PWR SYS",
      ' ');
  static_assert(SIGBUS == 7 && SIGSYS == 31);
  return signal < 1 || signal > SIGSYS
             ? Cat("signal ", signal)
             : Cat("SIG", names[signal - 1], " (", strsignal(signal), ")");
}

std::string_view CureForSignal(int signal) {
  switch (signal) {
    case SIGILL:
      return "if the program was built for a newer processor than this host's, rebuild it and its "
             "libraries without -march=native";
    case SIGSEGV:
    case SIGBUS:
    case SIGABRT:
    case SIGFPE:
      return "mpiexec --memcheck may show the cause";
    case SIGKILL:
      return "if nobody killed it, it ran out of memory or past a limit of the scheduler's";
    case SIGXCPU:
    case SIGXFSZ:
      return "raise the limit with ulimit -t or -f";
    default:
      return "look for what sent it";
  }
}

}  // namespace limpid

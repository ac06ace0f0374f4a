#include "diag/debug/breakpoint.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstddef>
#include <functional>

namespace limpid {
namespace {

struct Trap {
  std::atomic<int> event{-1};
  std::atomic<bool> has_sprung{false};
  std::array<Address, 256> frames{};  // Each is just after its instruction.
  std::atomic<size_t> depth{0};
  struct sigaction earlier{};
} trap;

// Elsewhere a trap comes before the store, which would then trap for ever.
#ifdef __x86_64__
constexpr bool kTrapsAfterStore = true;
Address InstructionOf(const mcontext_t& context) { return context.gregs[REG_RIP]; }
#else
constexpr bool kTrapsAfterStore = false;
Address InstructionOf(const mcontext_t& /*context*/) { return 0; }
#endif

void OnTrap(int signal, siginfo_t* info, void* context) {
  constexpr int kOfPerfEvent = 6;  // TRAP_PERF
  if (info->si_code != kOfPerfEvent) {
    sigaction(signal, &trap.earlier, nullptr);
    raise(signal);
    return;
  }
  if (trap.has_sprung.exchange(true)) return;
  const int saved_errno = errno;
  ioctl(trap.event, PERF_EVENT_IOC_DISABLE, 0);
  struct Walk {
    Address store;
    size_t depth;
  } walk{InstructionOf(static_cast<ucontext_t*>(context)->uc_mcontext), 0};
  const auto add = [](_Unwind_Context* frame, void* argument) {
    auto& [store, depth] = *static_cast<Walk*>(argument);
    const Address address = _Unwind_GetIP(frame);
    if (address != 0 && (depth != 0 || address == store)) trap.frames[depth++] = address;
    return depth < trap.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(add, &walk);
  trap.depth = walk.depth;
  errno = saved_errno;
}

// The handler stays, as a trap may still be on its way to another thread.
bool TakeSignal() {
  sigset_t blocked;
  struct sigaction present{};
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  sigaction(SIGTRAP, nullptr, &present);
  if (sigismember(&blocked, SIGTRAP) != 0) return false;
  if (present.sa_sigaction == OnTrap) return true;
  trap.earlier = present;
  present.sa_sigaction = OnTrap;
  present.sa_flags = SA_SIGINFO | SA_RESTART;
  return trap.earlier.sa_handler == SIG_DFL && sigaction(SIGTRAP, &present, nullptr) == 0;
}

bool IsTraced() {
  return ReadFile("/proc/self/status", 1 << 16).value_or("").find("TracerPid:\t0\n") ==
         std::string::npos;
}

}  // namespace

std::unique_ptr<Breakpoint> Breakpoint::Arm(Address byte) {
  if (!kTrapsAfterStore || trap.event != -1 || IsUnderValgrind() || IsTraced() || !TakeSignal())
    return nullptr;
  perf_event_attr wish{};
  wish.type = PERF_TYPE_BREAKPOINT;
  wish.size = sizeof wish;
  wish.bp_type = HW_BREAKPOINT_W;
  wish.bp_addr = byte;
  wish.bp_len = HW_BREAKPOINT_LEN_1;
  wish.sample_period = 1;
  wish.exclude_kernel = wish.exclude_hv = 1;  // Or it needs privileges.
  wish.inherit = 1;
  // inherit_thread, remove_on_exec and sigtrap, which the headers before Linux 5.13 lack.
  constexpr uint64_t kNewerFlags = uint64_t{7} << 35;
  const Bytes flags = WritableBytesOf(wish).subspan(
      offsetof(perf_event_attr, read_format) + sizeof wish.read_format, sizeof kNewerFlags);
  std::ranges::transform(flags, BytesOf(kNewerFlags), flags.begin(), std::bit_or());
  trap.depth = 0;
  trap.has_sprung = false;
  trap.event =
      static_cast<int>(syscall(SYS_perf_event_open, &wish, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
  return std::unique_ptr<Breakpoint>(trap.event == -1 ? nullptr
                                                      : new Breakpoint(Descriptor(trap.event)));
}

Breakpoint::~Breakpoint() {
  ioctl(event_.get(), PERF_EVENT_IOC_DISABLE, 0);  // A forked child may hold a copy.
  trap.event = -1;
}

std::vector<CodeAddress> Breakpoint::FramesOfStore() const {
  std::vector<CodeAddress> frames;
  for (const Address address : std::span(trap.frames).first(trap.depth))
    frames.push_back(CodeAddress::OfCall(PointerTo(address)));
  return frames;
}

}  // namespace limpid

#include "tools/agent/stack_probe.h"

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "base/memory_map.h"
#include "diag/crash.h"
#include "diag/libdw.h"
#include "diag/stack_depot.h"
#include "tools/common/child_processes.h"
#include "tools/common/installation.h"

namespace limpid::tools {
namespace {

bool HasMapped(pid_t process, std::string_view part) {
  return std::ranges::any_of(MemoryMapOf(Cat(process)), [&](const MappedRegion& region) {
    return region.path.find(part) != std::string::npos;
  });
}

// Returns the signal with which to let it go on, unless it has not stopped. An exit stays to be
// reaped.
std::optional<int> AwaitStop(pid_t process) {
  constexpr int kMilliseconds = 500;
  for (int tries = 0; tries < kMilliseconds; ++tries) {
    siginfo_t state{};
    waitid(P_PID, process, &state, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL);
    if (state.si_code == CLD_TRAPPED) return state.si_status >> 8 == 0 ? state.si_status : 0;
    if (state.si_pid != 0) break;
    usleep(1000);
  }
  return std::nullopt;
}

int AddFrame(Dwfl_Frame* frame, void* list) {
  constexpr size_t kMostFrames = 1024;
  auto& frames = *static_cast<std::vector<CodeAddress>*>(list);
  Dwarf_Addr address = 0;
  bool was_interrupted = false;
  if (!LIMPID_DW(dwfl_frame_pc)(frame, &address, &was_interrupted)) return DWARF_CB_ABORT;
  address -= was_interrupted ? 0 : 1;
  Dwfl* session = LIMPID_DW(dwfl_thread_dwfl)(LIMPID_DW(dwfl_frame_thread)(frame));
  Dwfl_Module* module = LIMPID_DW(dwfl_addrmodule)(session, address);
  Dwarf_Addr bias = 0;
  if (module != nullptr && LIMPID_DW(dwfl_module_getelf)(module, &bias) != nullptr) {
    const char* name = LIMPID_DW(dwfl_module_info)(module, nullptr, nullptr, nullptr, nullptr,
                                                   nullptr, nullptr, nullptr);
    if (name[0] == '/') frames.push_back({name, address - bias});
  }
  return frames.size() < kMostFrames ? DWARF_CB_OK : DWARF_CB_ABORT;
}

std::vector<CodeAddress> ReadFrames(pid_t process) {
  std::vector<CodeAddress> frames;
  if (!Libdw().is_loaded() || ptrace(PTRACE_SEIZE, process, nullptr, nullptr) != 0) return frames;
  ptrace(PTRACE_INTERRUPT, process, nullptr, nullptr);
  const std::optional<int> signal = AwaitStop(process);
  if (!signal) return frames;  // The agent lets it go once it does stop.
  const auto no_debug_file = [](auto...) { return -1; };
  const Dwfl_Callbacks callbacks{LIMPID_DW(dwfl_linux_proc_find_elf), no_debug_file, nullptr,
                                 nullptr};
  if (Dwfl* session = LIMPID_DW(dwfl_begin)(&callbacks)) {
    LIMPID_DW(dwfl_linux_proc_report)(session, process);
    LIMPID_DW(dwfl_report_end)(session, nullptr, nullptr);
    if (LIMPID_DW(dwfl_linux_proc_attach)(session, process, true) == 0)
      LIMPID_DW(dwfl_getthread_frames)(session, process, AddFrame, &frames);
    LIMPID_DW(dwfl_end)(session);
  }
  ptrace(PTRACE_DETACH, process, nullptr, *signal);
  return frames;
}

}  // namespace

std::optional<std::string> ProbeStack(pid_t process) {
  const auto has_limpid = [](pid_t candidate) { return HasMapped(candidate, kLibraryName); };
  if (!has_limpid(process)) {
    const std::vector<pid_t> others = Descendants(process);
    const auto program = std::ranges::find_if(others, has_limpid);
    if (!others.empty()) process = program != others.end() ? *program : others.back();
  }
  const std::vector<CodeAddress> frames =
      HasMapped(process, "/vgpreload_") ? std::vector<CodeAddress>() : ReadFrames(process);
  if (frames.empty() && HasMapped(process, Cat("/debug/", kLibraryName)) &&
      kill(process, kStackSignal) == 0)
    return std::nullopt;
  std::string field;
  fields::Add(field, "stack", StackDepot::Encode("", frames));
  return field;
}

}  // namespace limpid::tools

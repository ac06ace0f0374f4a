#include "diag/call_site.h"

#include <execinfo.h>
#include <link.h>
#include <unistd.h>
#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "base/bytes.h"
#include "base/shared_library.h"

namespace limpid {
namespace {

using Frames = std::array<void*, 64>;

int Unwind(Frames& frames) {
  const SharedLibrary unwind("libunwind.so.8");
  return unwind.is_loaded() ? LIMPID_FIND(unwind, unw_backtrace)(frames.data(), frames.size()) : 0;
}

}  // namespace

bool IsUnderValgrind() {
  const char* preload = std::getenv("LD_PRELOAD");
  return preload != nullptr && std::strstr(preload, "vgpreload") != nullptr;
}

CodeAddress CodeAddress::OfCall(const void* return_address) {
  Dl_info info{};
  link_map* module = nullptr;
  if (dladdr1(return_address, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0)
    return {};
  std::string path = module->l_name;
  if (path.empty()) {
    path.resize(PATH_MAX);
    path.resize(std::max<ssize_t>(0, readlink("/proc/self/exe", path.data(), path.size())));
  }
  // The return address may belong to the line after the call.
  return {path, AddressOf(return_address) - 1 - module->l_addr};
}

std::vector<CodeAddress> UserStack() {
  Frames frames{};
  // libunwind probes the stack by writing it to a pipe, which Memcheck reports.
  const int depth = IsUnderValgrind() ? backtrace(frames.data(), frames.size()) : Unwind(frames);
  auto* const end = frames.begin() + depth;
  auto* frame = std::find(frames.begin(), end, current_call.return_address);
  if (frame == end) return {CodeAddress::OfCall(current_call.return_address)};
  std::vector<CodeAddress> stack;
  for (; frame != end; ++frame) stack.push_back(CodeAddress::OfCall(*frame));
  return stack;
}

}  // namespace limpid

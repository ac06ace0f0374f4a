#include "diag/code_address.h"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "base/memory_map.h"
#include "diag/call_site.h"

namespace limpid {
namespace {

// The loader's name may be relative to a directory that the program has since left.
std::string PathOf(const LoadedModule& module, Address instruction) {
  if (module.name[0] == '/') return module.name;
  std::string path = module.name;
  if (path.empty()) {
    const std::unique_ptr<char, void (*)(void*)> program(realpath("/proc/self/exe", nullptr), free);
    // Under Valgrind that may be the tool.
    if (program && !IsUnderValgrind()) return program.get();
  }
  for (const MappedRegion& region : MemoryMapOf("self")) {
    if (region.start <= instruction && instruction < region.end && !region.path.empty())
      path = region.path;
  }
  return path;
}

std::vector<const void*> ReturnAddresses() {
  std::vector<const void*> addresses;
  const auto add = [](_Unwind_Context* context, void* list) {
    if (const Address address = _Unwind_GetIP(context))
      static_cast<std::vector<const void*>*>(list)->push_back(PointerTo(address));
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(add, &addresses);
  return addresses;
}

std::vector<CodeAddress> Located(std::span<const void* const> return_addresses) {
  std::vector<CodeAddress> frames;
  for (const void* address : return_addresses) frames.push_back(CodeAddress::OfCall(address));
  return frames;
}

}  // namespace

LoadedModule ModuleAt(Address instruction) {
  struct Search {
    Address instruction;
    LoadedModule found;
  } search{instruction, {}};
  const auto visit = [](dl_phdr_info* module, size_t /*size*/, void* argument) {
    auto& [wanted, found] = *static_cast<Search*>(argument);
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type == PT_LOAD &&
          wanted - module->dlpi_addr - segment.p_vaddr < segment.p_memsz)
        found = {module->dlpi_name, module->dlpi_addr};
    }
    return found.name != nullptr ? 1 : 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

CodeAddress CodeAddress::Of(Address instruction) {
  const LoadedModule module = ModuleAt(instruction);
  if (module.name == nullptr) return {};
  return {PathOf(module, instruction), instruction - module.bias};
}

std::vector<CodeAddress> UserFrames() {
  const std::vector<const void*> addresses = ReturnAddresses();
  const auto first = std::ranges::find(addresses, current_call.return_address);
  if (first == addresses.end()) return {CodeAddress::OfCall(current_call.return_address)};
  return Located({first, addresses.end()});
}

std::vector<CodeAddress> AllFrames() { return Located(ReturnAddresses()); }

bool IsUnderValgrind() {
  const char* preload = std::getenv("LD_PRELOAD");
  return preload != nullptr && std::strstr(preload, "vgpreload") != nullptr;
}

}  // namespace limpid

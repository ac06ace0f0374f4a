#include "base/call_site.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>
#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "base/bytes.h"
#include "base/pinned.h"
#include "base/text.h"

namespace limpid {
namespace {

class SharedLibrary : Pinned {
 public:
  explicit SharedLibrary(const char* name) : handle_(dlopen(name, RTLD_LAZY | RTLD_LOCAL)) {}
  ~SharedLibrary() {
    if (is_loaded()) dlclose(handle_);
  }

  bool is_loaded() const { return handle_ != nullptr; }

  template <class Function>
  Function* Find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }

 private:
  void* handle_;
};

#define LIMPID_FIND(library, function) (library).Find<decltype(function)>(#function)

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string Demangle(const char* name) {
  char* readable = abi::__cxa_demangle(name, nullptr, nullptr, nullptr);
  // A C function's name can look like the code of a type.
  std::string result = readable != nullptr && name[0] == '_' ? readable : name;
  std::free(readable);
  return result;
}

// Looks only inside each module: libdw's own search could ask a server for debug files.
int NoSeparateDebugFile(Dwfl_Module* /*module*/, void** /*state*/, const char* /*name*/,
                        Dwarf_Addr /*base*/, const char* /*file*/, const char* /*link*/,
                        GElf_Word /*checksum*/, char** /*found*/) {
  return -1;
}

class Symbolizer : Pinned {
 public:
  Symbolizer() {
    if (!dw_.is_loaded()) return;
    callbacks_.find_elf = LIMPID_FIND(dw_, dwfl_linux_proc_find_elf);
    callbacks_.find_debuginfo = NoSeparateDebugFile;
    session_ = LIMPID_FIND(dw_, dwfl_begin)(&callbacks_);
    if (session_ == nullptr) return;
    LIMPID_FIND(dw_, dwfl_linux_proc_report)(session_, getpid());
    LIMPID_FIND(dw_, dwfl_report_end)(session_, nullptr, nullptr);
  }

  ~Symbolizer() {
    if (session_ != nullptr) LIMPID_FIND(dw_, dwfl_end)(session_);
  }

  std::string Function(const void* return_address) const {
    Dwfl_Module* module = ModuleOf(return_address);
    if (module == nullptr) return "?";
    const char* name = LIMPID_FIND(dw_, dwfl_module_addrname)(module, CallOf(return_address));
    return name == nullptr ? "?" : Demangle(name);
  }

  std::string Location(const void* return_address) const {
    const Address call = CallOf(return_address);
    if (Dwfl_Module* module = ModuleOf(return_address)) {
      if (std::string line = SourceLine(module, call); !line.empty()) return line;
    }
    Dl_info info{};
    if (dladdr(return_address, &info) == 0) return Hex(call);
    return Cat(BaseName(info.dli_fname), "+", Hex(call - AddressOf(info.dli_fbase)));
  }

 private:
  // The return address may belong to the line after the call.
  static Address CallOf(const void* return_address) { return AddressOf(return_address) - 1; }

  Dwfl_Module* ModuleOf(const void* return_address) const {
    if (session_ == nullptr) return nullptr;
    return LIMPID_FIND(dw_, dwfl_addrmodule)(session_, CallOf(return_address));
  }

  // Searches the compilation units, as clang emits no index of their addresses.
  std::string SourceLine(Dwfl_Module* module, Address call) const {
    auto* next_unit = LIMPID_FIND(dw_, dwfl_module_nextcu);
    auto* contains = LIMPID_FIND(dw_, dwarf_haspc);
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = next_unit(module, nullptr, &bias); unit != nullptr;
         unit = next_unit(module, unit, &bias)) {
      if (contains(unit, call - bias) != 1) continue;
      Dwarf_Line* line = LIMPID_FIND(dw_, dwarf_getsrc_die)(unit, call - bias);
      const char* file = LIMPID_FIND(dw_, dwarf_linesrc)(line, nullptr, nullptr);
      int number = 0;
      if (file != nullptr && LIMPID_FIND(dw_, dwarf_lineno)(line, &number) == 0) {
        return Cat(BaseName(file), ":", number);
      }
    }
    return {};
  }

  SharedLibrary dw_{"libdw.so.1"};
  Dwfl_Callbacks callbacks_{};
  Dwfl* session_ = nullptr;
};

std::vector<const void*> UserReturnAddresses() {
  const SharedLibrary unwind("libunwind.so.8");
  std::array<void*, 64> frames{};
  const int depth =
      unwind.is_loaded() ? LIMPID_FIND(unwind, unw_backtrace)(frames.data(), frames.size()) : 0;
  auto* const end = frames.begin() + depth;
  auto* const first = std::find(frames.begin(), end, current_call.return_address);
  if (first == end) return {current_call.return_address};
  return std::vector<const void*>(first, end);
}

}  // namespace

std::string DescribeLocation(const void* return_address) {
  return Symbolizer().Location(return_address);
}

std::vector<std::string> DescribeUserStack() {
  const Symbolizer symbolizer;
  std::vector<std::string> lines;
  for (const void* address : UserReturnAddresses()) {
    const std::string function = symbolizer.Function(address);
    lines.push_back(Cat(function, " (", symbolizer.Location(address), ")"));
    if (function == "main") break;
  }
  return lines;
}

}  // namespace limpid

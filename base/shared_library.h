#pragma once

#include <dlfcn.h>

#include <cstdint>

#include "base/pinned.h"

namespace limpid {

// A library that is loaded only once it is needed.
class SharedLibrary : Pinned {
 public:
  enum class Stay : uint8_t { kWhileNeeded, kForEver };

  explicit SharedLibrary(const char* name, Stay stay = Stay::kWhileNeeded)
      : handle_(
            dlopen(name, RTLD_LAZY | RTLD_LOCAL | (stay == Stay::kForEver ? RTLD_NODELETE : 0))) {}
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

}  // namespace limpid

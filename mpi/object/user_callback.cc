#include "mpi/object/user_callback.h"

#include <cxxabi.h>
#include <dlfcn.h>

namespace limpid {

constinit thread_local foreign::Call* foreign::current = nullptr;
constinit thread_local const void* foreign::adapted = nullptr;

const void* mpi::AdaptedBy(const void* function) {
  const foreign::Call* call = foreign::current;
  for (size_t i = 0; call != nullptr && i < call->callback_count; ++i) {
    if (call->callbacks[i].adapter == function) return call->callbacks[i].function;
  }
  return nullptr;
}

void mpi::NoteThatUsersExceptionIsCaught() {
  // As the Itanium C++ ABI lays them out.
  struct Globals {
    void* caught;
    unsigned uncaught;
  };
  auto* const theirs = reinterpret_cast<Globals* (*)()>(dlsym(RTLD_DEFAULT, "__cxa_get_globals"));
  auto* const ours = reinterpret_cast<Globals*>(abi::__cxa_get_globals());
  if (theirs == nullptr || theirs() == ours || theirs()->uncaught == 0) return;
  --theirs()->uncaught;
  ++ours->uncaught;
}

}  // namespace limpid

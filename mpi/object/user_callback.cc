#include "mpi/object/user_callback.h"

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

}  // namespace limpid

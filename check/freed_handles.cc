// A handle must not be used after it was freed.

#include "check/fatal_errors.h"
#include "diag/debug/reporter.h"
#include "mpi/object/handles.h"

namespace limpid::check {
namespace {

using namespace mpi;

struct Freed {
  const HandleTable* table;
  uintptr_t handle;
  StackId stack;
};

std::array<Freed, 4096> recently_freed;
size_t freed_count = 0;

void OnInvalid(const HandleTable& table, uintptr_t handle, const char* argument, Error& error) {
  for (size_t age = 1; age <= std::min(freed_count, recently_freed.size()); ++age) {
    const Freed& freed = recently_freed[(freed_count - age) % recently_freed.size()];
    if (freed.table != &table || freed.handle != handle) continue;
    error = error.As(error.code(),
                     Cat("argument ", argument, " is a ", table.kind().noun, " that was freed"));
    Explain(error, Kind::kHandleFreed, {"freed", SiteOf(freed.stack)});
    return;
  }
}

[[gnu::constructor]] void Subscribe() {
  events::handle_freed.Subscribe([](const HandleTable& table, uintptr_t handle) {
    recently_freed[freed_count++ % recently_freed.size()] = {&table, handle, CurrentStack()};
  });
  events::handle_is_invalid.Subscribe(OnInvalid);
}

}  // namespace
}  // namespace limpid::check

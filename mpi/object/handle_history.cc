#include <array>

#include "memchecker/reporting.h"
#include "mpi/object/error.h"
#include "mpi/object/handles.h"

namespace limpid::mpi {
namespace {

struct Freed {
  const HandleTable* table;
  uintptr_t handle;
  CallSite site;
};

std::array<Freed, 4096> recently_freed;
size_t freed_count = 0;

}  // namespace

void HandleTable::RememberFreed(uintptr_t handle) const {
  recently_freed[freed_count++ % recently_freed.size()] = {this, handle, current_call};
}

void HandleTable::RaiseIfFreed(uintptr_t handle, const char* argument) const {
  for (size_t age = 1; age <= std::min(freed_count, recently_freed.size()); ++age) {
    const Freed& freed = recently_freed[(freed_count - age) % recently_freed.size()];
    if (freed.table != this || freed.handle != handle) continue;
    throw Error(kind_.error_class,
                Cat("argument ", argument, " is a ", kind_.noun, " that was freed"))
        .Explained("handle-freed", {"freed", memchecker::SiteOf(freed.site)});
  }
}

void ReportUnfreed(const HandleTable& table, const Object& object) {
  memchecker::Report({"unfreed-handle",
                      Cat("a ", table.kind().noun, " was never freed"),
                      {{"created", memchecker::SiteOf(object.created())}},
                      "Free it when it is no longer needed.",
                      Finding::Severity::kWarning});
}

}  // namespace limpid::mpi

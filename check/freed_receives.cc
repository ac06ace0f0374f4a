// Once an active receive is freed, nothing in MPI says when its buffer may be read.

#include "check/label.h"
#include "diag/debug/reporter.h"
#include "mpi/events/messages.h"
#include "mpi/pml/transfer.h"

namespace limpid::check {
namespace {

void OnAbandoned(mpi::pml::Receive& receive) {
  if (receive.cancelled || receive.buffer.size() == 0) return;
  Report({Kind::kFreedReceive,
          "the request of an active receive is freed",
          {{"freed", Here()}, {"posted", SiteOf(FactsOf(receive.label).stack)}}});
}

[[gnu::constructor]] void Subscribe() { mpi::events::receive_abandoned.Subscribe(OnAbandoned); }

}  // namespace
}  // namespace limpid::check

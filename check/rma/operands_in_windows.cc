// An operand that lies in the origin's own part of the window must not race with a peer's write.
// It is read when the call is made; a later change is one of a pending buffer.

#include <algorithm>

#include "check/rank_clock.h"
#include "check/rma/races.h"
#include "diag/debug/reporter.h"
#include "memchecker/watching.h"
#include "mpi/runtime/runtime.h"
#include "osc/window.h"

namespace limpid::check::rma {
namespace {

void OnOperand(osc::Window& win, const mpi::ConstBuffer& operand) {
  osc::Exposure& exposure = win.exposure();
  // --races sees the operand among the rank's own accesses.
  if (operand.size() == 0 || memchecker::Watching() || !SearchesRaces(exposure)) return;
  if (!exposure.regions.Cover(operand.Span())) return;

  Use use{.rank = mpi::runtime().job.rank(),
          .is_operand = true,
          .effect = {.kind = Effect::Kind::kGet},
          .stack = CurrentStack(),
          .completed = mpi::Make<Completion>(Tick())};
  if (!win.epochs.is_passive())
    use.active_epoch = TargetOf(exposure).EpochAfter(win.epochs.fences());
  operand.Walk(0, operand.size(),
               [&](const mpi::Blocks& blocks) { RecordUse(exposure, blocks, use, OwnClock()); });
}

[[gnu::constructor]] void Subscribe() { osc::events::operand_given.Subscribe(OnOperand); }

}  // namespace
}  // namespace limpid::check::rma

// The program must leave a buffer alone from the start of its operation to the end, in every
// thread. For the other rules, an operation reads at its start and writes at its end.

#include <set>

#include "check/accesses/conflicts.h"
#include "check/happens_before.h"
#include "check/pending_buffers.h"
#include "check/per_runtime.h"
#include "diag/debug/reporter.h"
#include "memchecker/loan.h"
#include "memchecker/watching.h"

namespace limpid::check::accesses {
namespace {

using memchecker::LoanTerms;

struct Write {
  Claim claim;
  std::vector<Bytes> ranges;
  bool was_claimed;
};

// A write follows what its call has learned, so it is declared only when the call ends or tells.
struct Writes {
  explicit Writes(const mpi::Runtime& /*runtime*/) {}

  std::vector<std::pair<pthread_t, Write>> all;
};

std::vector<Bytes> RangesOf(const LoanTerms& loan, size_t size) {
  std::vector<Bytes> ranges;
  loan.footprint.ForEach(0, size, [&](Bytes range, size_t) { ranges.push_back(range); });
  return ranges;
}

Claim ClaimOf(const LoanTerms& loan) {
  const bool has_gaps = loan.footprint.Span().size() > loan.footprint.size();
  return {Claim::kOwn | (loan.writes ? Claim::kWrites : 0U) | (has_gaps ? Claim::kGaps : 0U), 0,
          loan.is_pending ? loan.posted : CurrentStack()};
}

void OnBegin(LoanTerms& loan) {
  if (loan.writes && !loan.is_pending) return;
  const std::vector<Bytes> ranges = RangesOf(loan, loan.footprint.size());
  if (!loan.writes) Declare(Request::kAccess, ClaimOf(loan), ranges);
  if (loan.is_pending) loan.mark = watch::Ask(Request::kOpenEnding);
  Declare(Request::kDeclare, ClaimOf(loan), ranges, loan.mark);
}

void OnEnd(LoanTerms& loan, size_t written, bool is_learned) {
  if (loan.mark != 0) {
    const Moment end = is_learned ? Tick() : Moment{};
    watch::Ask(Request::kCloseEnding, std::exchange(loan.mark, 0), end.index, end.time);
  }
  if (written == 0) return;
  PerRuntime<Writes>::Get().all.emplace_back(
      pthread_self(), Write{ClaimOf(loan), RangesOf(loan, written), loan.is_pending});
}

void DeclareWrites() {
  if (mpi::Runtime::instance == nullptr) return;
  auto& all = PerRuntime<Writes>::Get().all;
  std::erase_if(all, [](const auto& entry) {
    const auto& [thread, write] = entry;
    if (pthread_equal(thread, pthread_self()) == 0) return false;
    Declare(Request::kAccess, write.claim, write.ranges);
    if (!write.was_claimed) Declare(Request::kDeclare, write.claim, write.ranges);
    return true;
  });
}

void OnConflict(const Conflict& conflict) {
  const StackId posted = conflict.claim.stack;
  const bool stores = conflict.access.Has(Access::kStore);
  if (!conflict.was_pending) {
    Report({Kind::kThreadRace,
            Cat("nothing orders another thread's ", stores ? "store" : "load", " with ",
                CallOf(posted), ", whose buffer it touches"),
            {StepOf(conflict.access), {"called", SiteOf(posted)}}});
    return;
  }
  const bool is_send = !conflict.claim.Has(Claim::kWrites);
  if (is_send) NoteThatStoreIsNamed(posted);
  Report({is_send ? Kind::kBufferChanged : Kind::kPendingBufferAccess,
          Cat("the buffer of a pending ", CallOf(posted), " was ", stores ? "written" : "read"),
          {StepOf(conflict.access), {"posted", SiteOf(posted)}},
          DoubtAbout(conflict)});
}

[[gnu::constructor]] void Subscribe() {
  if (!memchecker::DetectOwnTool()) return;
  mpi::events::runtime_created.Subscribe(PerRuntime<Writes>::Create);
  memchecker::loan_began.Subscribe(OnBegin);
  memchecker::loan_ended.Subscribe(OnEnd);
  memchecker::call_ending.Subscribe(DeclareWrites);
  releasing.Subscribe(DeclareWrites);
  met_own_claim.Subscribe(OnConflict);
}

}  // namespace
}  // namespace limpid::check::accesses

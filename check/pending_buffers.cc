// The buffer of a pending operation must stay alive, unchanged, and its own.

#include "check/pending_buffers.h"

#include <map>

#include "check/ended_lifetime.h"
#include "check/per_runtime.h"
#include "diag/debug/breakpoint.h"
#include "diag/stack_depot.h"
#include "memchecker/loan.h"
#include "memchecker/watching.h"

namespace limpid::check {
namespace {

using memchecker::Lifetime;
using memchecker::LoanTerms;

std::string BufferOf(StackId posted) { return "the buffer of a pending " + CallOf(posted); }

std::vector<Finding::Step> Noticed(StackId posted) {
  return {{"posted", SiteOf(posted)}, {"noticed", Here()}};
}

void OnOverlap(StackId posted) {
  Report(
      {Kind::kBufferOverlap,
       Cat("the buffer of ", current_call.function, " overlaps that of a pending ", CallOf(posted)),
       {{"posted", SiteOf(posted)}, {"used", Here()}}});
}

// For a call whose buffer has changed: the next time, a breakpoint may catch the store.
struct Hunt {
  size_t offset = 0;  // Packed.
  int attempts_left = 8;
  bool is_named = false;
};

struct Hunts {
  explicit Hunts(const mpi::Runtime& /*runtime*/) {}

  std::map<StackId, Hunt> by_call;
  std::unique_ptr<Breakpoint> breakpoint;
  const LoanTerms* watched = nullptr;
};

void OnBegin(LoanTerms& loan) {
  if (!loan.is_pending || loan.writes) return;
  auto& [by_call, breakpoint, watched] = PerRuntime<Hunts>::Get();
  const auto found = by_call.find(loan.posted);
  if (found == by_call.end() || breakpoint) return;
  Hunt& hunt = found->second;
  if (hunt.attempts_left == 0 || hunt.offset >= loan.footprint.size()) return;
  --hunt.attempts_left;
  loan.footprint.ForEach(hunt.offset, hunt.offset + 1, [&](Bytes byte, size_t) {
    PerRuntime<Hunts>::Get().breakpoint = Breakpoint::Arm(AddressOf(byte.data()));
  });
  if (breakpoint) watched = &loan;
}

void OnReturn(LoanTerms& loan, size_t /*written*/, bool /*is_learned*/) {
  Hunts& hunts = PerRuntime<Hunts>::Get();
  if (hunts.watched != &loan) return;
  hunts.watched = nullptr;
  hunts.breakpoint.reset();
}

void OnChange(const LoanTerms& loan, const memchecker::ChangedBytes& bytes) {
  Hunts& hunts = PerRuntime<Hunts>::Get();
  Hunt& hunt = hunts.by_call[loan.posted];
  if (hunt.is_named) return;
  hunt.offset = bytes.first;
  Finding finding{Kind::kBufferChanged,
                  Cat(BufferOf(loan.posted), " was changed (bytes ", bytes.first, "-", bytes.last,
                      " of ", bytes.size, ")"),
                  Noticed(loan.posted)};
  if (!memchecker::Watching()) finding.steps[1].detail = "(--races names the store)";
  if (hunts.watched == &loan && !hunts.breakpoint->FramesOfStore().empty()) {
    hunt.attempts_left = 0;
    finding.steps.push_back(
        {"stored", SiteOf(StackDepot::Get().Intern("", hunts.breakpoint->FramesOfStore())), "",
         true});
  }
  Report(finding);
}

void OnEnd(StackId posted, const Lifetime& lifetime, Lifetime::State state) {
  if (state == Lifetime::State::kFreed) {
    ReportFreed(lifetime, {Kind::kBufferFreed, BufferOf(posted), Noticed(posted)});
  } else {
    Report({Kind::kBufferOutOfScope, BufferOf(posted) + " went out of scope", Noticed(posted)});
  }
}

[[gnu::constructor]] void Subscribe() {
  mpi::events::runtime_created.Subscribe(PerRuntime<Hunts>::Create);
  memchecker::loan_began.Subscribe(OnBegin);
  memchecker::loan_ended.Subscribe(OnReturn);
  memchecker::loan_overlapped.Subscribe(OnOverlap);
  memchecker::loan_changed.Subscribe(OnChange);
  memchecker::loan_outlived_memory.Subscribe(OnEnd);
}

}  // namespace

void NoteThatStoreIsNamed(StackId posted) {
  PerRuntime<Hunts>::Get().by_call[posted].is_named = true;
}

}  // namespace limpid::check

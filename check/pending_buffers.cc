// The buffer of a pending operation must stay alive, unchanged, and its own.

#include "check/ended_lifetime.h"
#include "memchecker/loan.h"

namespace limpid::check {
namespace {

using memchecker::Lifetime;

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

void OnChange(StackId posted, const memchecker::ChangedBytes& bytes) {
  Report({Kind::kBufferChanged,
          Cat(BufferOf(posted), " was changed (bytes ", bytes.first, "-", bytes.last, " of ",
              bytes.size, ")"),
          Noticed(posted)});
}

void OnEnd(StackId posted, const Lifetime& lifetime, Lifetime::State state) {
  if (state == Lifetime::State::kFreed) {
    ReportFreed(lifetime, {Kind::kBufferFreed, BufferOf(posted), Noticed(posted)});
  } else {
    Report({Kind::kBufferOutOfScope, BufferOf(posted) + " went out of scope", Noticed(posted)});
  }
}

[[gnu::constructor]] void Subscribe() {
  memchecker::loan_overlapped.Subscribe(OnOverlap);
  memchecker::loan_changed.Subscribe(OnChange);
  memchecker::loan_outlived_memory.Subscribe(OnEnd);
}

}  // namespace
}  // namespace limpid::check

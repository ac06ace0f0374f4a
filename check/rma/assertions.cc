// What a program asserts to a synchronizing call must be true.

#include "check/rma/target.h"
#include "check/rma/target_stores.h"
#include "diag/debug/reporter.h"
#include "osc/window.h"

namespace limpid::check::rma {
namespace {

struct Promises {
  struct NoPut {
    uint32_t fences;
    StackId stack;
  };

  std::vector<NoPut> no_puts;
  std::optional<int> exclusive_holder;
};

Promises& PromisesOf(osc::Exposure& exposure) { return exposure.annex->Get<Promises>(); }

void OnFence(osc::Window& win, int assertions) {
  if ((assertions & MPI_MODE_NOPRECEDE) != 0 && win.epochs.has_fenced_accesses()) {
    Report({Kind::kFalseAssertion,
            "MPI_MODE_NOPRECEDE was given, but this fence completes operations",
            {{"asserted", Here()}}});
  }
}

// A fence or a post.
void OnExposing(osc::Window& win, int assertions) {
  if ((assertions & MPI_MODE_NOPUT) != 0)
    PromisesOf(win.exposure()).no_puts.push_back({win.epochs.fences(), CurrentStack()});
  if ((assertions & MPI_MODE_NOSTORE) == 0) return;
  const std::optional<Address> store = StoreSinceFence(win.exposure());
  if (store && IsSurelyOwnStore(win.exposure(), *store)) {
    Report({Kind::kFalseAssertion,
            "MPI_MODE_NOSTORE was given, but the window was stored to since the last fence",
            {{"asserted", Here()}}});
  }
}

void OnAccess(const RemoteAccess& access) {
  const auto& [no_puts, exclusive_holder] = PromisesOf(access.origin.exposure);
  for (const Promises::NoPut& promise : no_puts) {
    if (access.use.is_passive() || !access.use.is_write() ||
        promise.fences != access.annotation.fences)
      continue;
    Report({Kind::kFalseAssertion,
            "MPI_MODE_NOPUT was given, but the window was written to",
            {{"asserted", limpid::SiteOf(promise.stack)}, {"accessed", SiteOf(access.use)}}});
  }
  if (access.annotation.mode == osc::Annotation::Mode::kUnchecked && exclusive_holder) {
    Report({Kind::kFalseAssertion,
            Cat("MPI_MODE_NOCHECK was given, but rank ", *exclusive_holder,
                " holds an exclusive lock on rank ", Here().rank),
            {{"accessed", SiteOf(access.use)}}});
  }
}

[[gnu::constructor]] void Subscribe() {
  using osc::events::Origin;
  osc::events::fence_called.Subscribe(OnFence);
  osc::events::fence_entered.Subscribe(OnExposing);
  osc::events::fence_left.Subscribe([](osc::Window& win) {
    std::erase_if(PromisesOf(win.exposure()).no_puts,
                  [&](const auto& promise) { return promise.fences < win.epochs.fences(); });
  });
  osc::events::posting.Subscribe([](osc::Window& win, int assertions) {
    PromisesOf(win.exposure()).no_puts.clear();
    OnExposing(win, assertions);
  });
  osc::events::exposure_ended.Subscribe(
      [](osc::Window& win) { PromisesOf(win.exposure()).no_puts.clear(); });
  osc::events::lock_granted.Subscribe([](const Origin& origin, osc::LockType type) {
    if (type == osc::LockType::kExclusive)
      PromisesOf(origin.exposure).exclusive_holder = origin.process;
  });
  osc::events::lock_returned.Subscribe([](const Origin& origin, osc::LockType type) {
    if (type == osc::LockType::kExclusive) PromisesOf(origin.exposure).exclusive_holder.reset();
  });
  access_entering.Subscribe(OnAccess);
}

}  // namespace
}  // namespace limpid::check::rma

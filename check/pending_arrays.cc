// The counts, displacements and datatypes of a nonblocking collective must stay as they are until
// it is complete, and those of a persistent one until it is freed. Limpid has copied them; other
// libraries read them late.

#include <pthread.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "check/ended_lifetime.h"
#include "check/per_runtime.h"
#include "mpi/coll/schedule.h"

namespace limpid::check {
namespace {

using namespace mpi;
using State = memchecker::Lifetime::State;

struct Named {
  ConstBytes bytes;
  const char* name;
};

// No thread gives up the library lock between reading its arrays and making its schedule.
struct Latest {
  explicit Latest(const Runtime& /*runtime*/) {}

  std::vector<Named> arrays;
};

struct Kept {
  Named array;
  std::vector<std::byte> copy;
  memchecker::Lifetime lifetime;
};

struct Pending {
  std::vector<Kept> arrays;
  StackId posted = 0;
};

// Whatever has become of the memory.
[[gnu::no_sanitize_address]] bool HasChanged(const Kept& kept) {
  std::vector<std::byte> now(kept.copy.size());
  if (memchecker::Tracking()) {
    memchecker::Peek(kept.array.bytes, now.data());
  } else {
    const volatile std::byte* from = kept.array.bytes.data();
    for (std::byte& byte : now) byte = *from++;
  }
  return now != kept.copy;
}

void OnDeferred(Schedule& schedule) {
  for (const Named& array : std::exchange(PerRuntime<Latest>::Get().arrays, {})) {
    Pending& pending = schedule.annex->Get<Pending>();
    pending.posted = CurrentStack();
    pending.arrays.push_back({array,
                              {array.bytes.begin(), array.bytes.end()},
                              memchecker::Lifetime(AddressOf(array.bytes.data()))});
  }
}

void OnDelivered(Schedule& schedule, bool /*has_undefined*/) {
  Pending* pending = schedule.annex->Find<Pending>();
  if (pending == nullptr) return;
  for (const Kept& kept : pending->arrays) {
    const State state = kept.lifetime.Check();
    if (state == State::kAlive && !HasChanged(kept)) continue;
    Finding finding{Kind::kPendingArray,
                    Cat("the array ", kept.array.name, " of a pending ", CallOf(pending->posted)),
                    {{"posted", SiteOf(pending->posted)}, {"noticed", Here()}}};
    if (state == State::kFreed) {
      ReportFreed(kept.lifetime, std::move(finding));
    } else {
      finding.summary += state == State::kOutOfScope ? " went out of scope"
                         : memchecker::Guarding()    ? " was changed"
                                                     : " was changed or freed";
      Report(finding);
    }
    pending->arrays.clear();
    return;
  }
}

[[gnu::constructor]] void Subscribe() {
  events::call_admitted.Subscribe([] { PerRuntime<Latest>::Get().arrays.clear(); });
  events::array_read.Subscribe([](ConstBytes bytes, const char* name) {
    if (!bytes.empty()) PerRuntime<Latest>::Get().arrays.push_back({bytes, name});
  });
  events::schedule_deferred.Subscribe(OnDeferred);
  events::run_delivered.Subscribe(OnDelivered);
}

}  // namespace
}  // namespace limpid::check

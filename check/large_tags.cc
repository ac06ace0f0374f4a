// Only tags up to 32767 work everywhere. One rank may ask for the limit on behalf of all.

#include "diag/debug/reporter.h"
#include "mpi/events/calls.h"
#include "mpi/events/messages.h"
#include "mpi/pml/transfer.h"

namespace limpid::check {
namespace {

using namespace mpi;

constexpr int kPortableLimit = 32767;

bool knows_limit = false;

void OnSend(pml::Send& send, const ConstBuffer& /*data*/) {
  const auto& [context, source, tag] = send.envelope;
  if (tag <= kPortableLimit || knows_limit || !pml::IsPointToPoint(context)) return;
  Report({Kind::kLargeTag,
          Cat("the tag ", tag, " is above ", kPortableLimit, ", and no rank has read MPI_TAG_UB"),
          {{"sent", Here()}}});
}

[[gnu::constructor]] void Subscribe() {
  events::sending.Subscribe(OnSend);
  events::predefined_attribute_read.Subscribe([](int keyval) {
    if (keyval == MPI_TAG_UB && !std::exchange(knows_limit, true)) Excuse(Kind::kLargeTag);
  });
}

}  // namespace
}  // namespace limpid::check

// Both sides of a transfer must give the same sequence of basic types.

#include "check/matching_types.h"

#include "check/collective_run.h"
#include "check/label.h"
#include "check/peer_stacks.h"

namespace limpid::check {
namespace {

using namespace mpi;

void Compare(const pml::Receive& receive, const Signature& expected, StackId posted) {
  const Signature sent = FactsOf(receive.peer_label).signature;
  if (!sent.Matches(expected))
    ReportMismatch(sent, {"sent", SenderOf(receive)}, expected, {"received", SiteOf(posted)});
}

void OnPair(const ConstBuffer& from, const char* from_role, const ConstBuffer& to,
            const char* to_role) {
  if (from.size() == 0 || &from.type() == &to.type()) return;
  const Signature first = Signature::Of(from);
  const Signature second = Signature::Of(to, from.size());
  if (!first.Matches(second)) ReportMismatch(first, {from_role, Here()}, second, {to_role, Here()});
}

void Sign(pml::Transfer& transfer, const ConstBuffer& buffer) {
  SetFact(transfer.label, &Facts::signature, Signature::Of(buffer));
}

[[gnu::constructor]] void Subscribe() {
  events::buffers_paired.Subscribe(OnPair);
  events::sending.Subscribe([](pml::Send& send, const ConstBuffer& data) { Sign(send, data); });
  events::message_delivered.Subscribe([](const events::Delivery& delivery) {
    const pml::Receive& receive = delivery.transfer;
    if (receive.message_size > delivery.buffer.size()) return;
    Compare(receive, Signature::Of(delivery.buffer, receive.message_size),
            FactsOf(receive.label).stack);
  });
  events::partitions_delivered.Subscribe(
      [](const Object& request, const pml::Receive& greeting, const ConstBuffer& buffer) {
        Compare(greeting, Signature::Of(buffer), *request.event_mark);
      });
  events::run_sending.Subscribe(
      [](Schedule&, pml::Send& send, const ConstBuffer& data) { Sign(send, data); });
  events::run_posting.Subscribe(
      [](Schedule&, pml::Receive& receive, const ConstBuffer& data) { Sign(receive, data); });
  events::run_received.Subscribe([](Schedule& schedule, const pml::Receive& receive) {
    if (receive.message_size == receive.buffer.size())
      Compare(receive, FactsOf(receive.label).signature, RunOf(schedule).started);
  });
}

}  // namespace

// The standard lets MPI_BYTE match only itself, but on one kind of machine that mistake is
// harmless.
void ReportMismatch(const Signature& a, Finding::Step a_step, const Signature& b,
                    Finding::Step b_step) {
  a_step.detail = a.Describe();
  b_step.detail = b.Describe();
  if (a.has_untyped_bytes != 0 || b.has_untyped_bytes != 0) {
    Report({Kind::kUntypedBytes, "one side describes typed data as MPI_BYTE", {a_step, b_step}});
  } else {
    Report({Kind::kTypeMismatch,
            "the two sides describe the data with different types",
            {a_step, b_step}});
  }
}

}  // namespace limpid::check

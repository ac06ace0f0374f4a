// Undefined bytes may travel. These notes let the report of a later use say where they came from.
// Only a file cannot keep them undefined.

#include "check/collective_run.h"
#include "check/label.h"
#include "check/peer_stacks.h"
#include "check/rma/target.h"
#include "memchecker/error_notes.h"
#include "mpi/runtime/runtime.h"

namespace limpid::check {
namespace {

using namespace mpi;

void NoteSource(const Site& source, std::string detail = {}) {
  memchecker::WriteNoteOnce(
      {ErrorNote::Type::kReceived,
       {{}, "", {{"received", Here()}, {"sent", source, std::move(detail)}}}});
}

void FollowCollectives() {
  events::run_starting.Subscribe([](Schedule& schedule) {
    RunOf(schedule).undefined_from = 0;
    RunOf(schedule).undefined_source.reset();
  });
  events::run_has_undefined_input.Subscribe([](Schedule& schedule) {
    RunOf(schedule).undefined_from = runtime().job.first_number() + runtime().job.rank() + 1;
  });
  events::run_sending.Subscribe([](Schedule& schedule, pml::Send& send, const ConstBuffer&) {
    SetFact(send.label, &Facts::undefined_from, RunOf(schedule).undefined_from);
  });
  events::run_received.Subscribe([](Schedule& schedule, const pml::Receive& receive) {
    const int32_t from = FactsOf(receive.peer_label).undefined_from;
    if (from == 0 || RunOf(schedule).undefined_source) return;
    // A relay's call is the source's too, if perhaps not its line.
    RunOf(schedule).undefined_from = from;
    RunOf(schedule).undefined_source =
        Site{from - 1 - runtime().job.first_number(), SenderOf(receive).stack};
  });
  events::run_delivered.Subscribe([](Schedule& schedule, bool has_undefined) {
    const std::optional<Site>& source = RunOf(schedule).undefined_source;
    if (has_undefined && source) NoteSource(*source);
  });
}

void OnUpdate(const rma::RemoteAccess& access) {
  if (!memchecker::Tracking() || access.operand.empty() || memchecker::IsDefined(access.operand))
    return;
  memchecker::ClaimOriginOfUpdate(access.operand);
  memchecker::WriteNoteOnce(
      {ErrorNote::Type::kUpdated, {{}, "", {{"sent", rma::SiteOf(access.use)}}}});
}

// Padding is shorter than its struct's alignment, and follows a member that is set.
bool MayBePadding(ConstBytes packed) {
  constexpr size_t kLongestPadding = 63;
  const ByteArray bits(packed.size());
  memchecker::ReadShadow(packed, bits.data());
  size_t run = kLongestPadding;
  for (const std::byte undefined : bits.bytes()) {
    run = undefined == std::byte{0xFF} ? run + 1 : 0;
    if (run > kLongestPadding) return false;
  }
  return true;
}

void OnWrite(const ConstBuffer& data, ConstBytes packed) {
  const Datatype* element = data.type().map().element;
  const bool is_untyped =
      Signature::Of(data).has_untyped_bytes != 0 || (element != nullptr && element->size() == 1);
  memchecker::RequireDefined(packed, is_untyped && MayBePadding(packed)
                                         ? "The bytes may be a struct's padding, which is harmless."
                                         : "");
}

// With mpiexec --memcheck-ranks, padding would be reported at every border.
void OnBorder(bool& must_be_defined) {
  if (!IsGathered() || !memchecker::TakesNotes()) return;
  must_be_defined = false;
}

[[gnu::constructor]] void Subscribe() {
  events::message_delivered.Subscribe([](const events::Delivery& delivery) {
    if (delivery.has_undefined) NoteSource(SenderOf(delivery.transfer));
  });
  FollowCollectives();
  osc::events::undefined_result_delivered.Subscribe([](int target, StackId stack) {
    NoteSource({target, stack}, "(fetched from that rank's window)");
  });
  rma::access_takes_effect.Subscribe(OnUpdate);
  events::writing_to_file.Subscribe(OnWrite);
  events::definedness_ends.Subscribe(OnBorder);
}

}  // namespace
}  // namespace limpid::check

#include "mpi/coll/schedule_checks.h"

#include <algorithm>

#include "memchecker/reporting.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

using check::Checker;
using check::Label;

ConstBuffer ScheduleChecks::LendInput(const ConstBuffer& buffer, const Group& group) {
  const bool must_be_defined =
      memchecker::Tracking() && std::ranges::any_of(group.members(), [](int member) {
        return runtime().MustSendDefined(member);
      });
  LentInput& loan = loans_.emplace_front();
  const ConstBuffer usable = loan.Begin(buffer, Term::kThisCall, must_be_defined);
  if (!loan.IsDefined()) carried_.facts.undefined_from = runtime().job.rank();
  inputs_.push_back(buffer);
  return usable;
}

void ScheduleChecks::Begin(bool in_place, bool gives_order) {
  if (!in_place) check::RequireDisjoint(inputs_, outputs_);
  if (gives_order) carried_.clock = Checker::Get().Release();
}

void ScheduleChecks::OnSend(pml::Send& send, const ConstBuffer* typed) {
  *send.label = carried_;
  send.label->facts.site = Checker::Get().sites.Export(send.peer);
  if (typed != nullptr) send.label->facts.signature = check::Signature::Of(*typed);
}

void ScheduleChecks::OnPost(const pml::Receive& receive, const ConstBuffer* typed) {
  if (typed != nullptr) typed_receives_[&receive] = typed;
}

Site ScheduleChecks::OnReceived(const pml::Receive& receive) {
  const Label& label = *receive.peer_label;
  Site sender = Checker::Get().sites.Lookup(receive.sender, label.facts.site);
  carried_.clock.Merge(label.clock);
  if (label.facts.undefined_from != Label::kNobody && undefined_source_.call.empty()) {
    // A relay's call is the source's too, if perhaps not its line.
    undefined_source_ = sender;
    undefined_source_.rank = carried_.facts.undefined_from = label.facts.undefined_from;
  }
  const auto typed = typed_receives_.extract(&receive);
  if (typed && receive.message_size == receive.buffer.size()) {
    const auto expected = check::Signature::Of(*typed.mapped());
    if (const auto severity = check::Mismatch(label.facts.signature, expected)) {
      check::ReportMismatch(label.facts.signature, expected, *severity,
                            {{"sent", sender}, {"received", memchecker::Here()}});
    }
  }
  return sender;
}

void ScheduleChecks::End(bool takes_order, bool output_has_undefined) {
  if (takes_order) Checker::Get().Acquire(carried_.clock);
  if (output_has_undefined && !undefined_source_.call.empty())
    Checker::NoteUndefined(undefined_source_);
}

}  // namespace limpid::mpi

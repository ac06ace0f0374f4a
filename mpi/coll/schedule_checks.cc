#include "mpi/coll/schedule_checks.h"

#include <algorithm>

#include "memchecker/reporting.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

using check::Checker;
using check::Label;

ScheduleChecks::ScheduleChecks(bool gives_order, std::function<void(WaitState&)> describe_wait)
    : describe_wait_(std::move(describe_wait)) {
  if (gives_order) carried_.clock = Checker::Get().Release();
}

bool ScheduleChecks::MustSendDefined(const Group& receivers) {
  return memchecker::Tracking() && std::ranges::any_of(receivers.members(), [](int member) {
           return runtime().MustSendDefined(member);
         });
}

void ScheduleChecks::GoToBackground() { Checker::Get().background.PushBack(participant_link); }

void ScheduleChecks::AddBackgroundPeers(std::vector<int>& peers) const {
  WaitState state;
  describe_wait_(state);
  for (const std::vector<int>& need : state.needs) peers.push_back(need.front());
}

void ScheduleChecks::NoteUndefinedInput() {
  carried_.facts.undefined_from = runtime().job.first_number() + runtime().job.rank();
}

void ScheduleChecks::OnSend(pml::Send& send, const check::Signature& signature) {
  *send.label = carried_;
  send.label->facts.site = Checker::Get().sites.Export(send.peer, started_);
  send.label->facts.signature = signature;
}

void ScheduleChecks::OnPost(const pml::Receive& receive, const check::Signature& signature) {
  if (signature.size != 0) expected_[&receive] = signature;
}

Site ScheduleChecks::OnReceived(const pml::Receive& receive) {
  const Label& label = *receive.peer_label;
  Site sender = Checker::Get().sites.Lookup(receive.sender, label.facts.site);
  carried_.clock.Merge(label.clock);
  if (label.facts.undefined_from != Label::kNobody && undefined_source_.call.empty()) {
    // A relay's call is the source's too, if perhaps not its line.
    carried_.facts.undefined_from = label.facts.undefined_from;
    undefined_source_ = sender;
    undefined_source_.rank = label.facts.undefined_from - runtime().job.first_number();
  }
  const auto expected = expected_.extract(&receive);
  if (expected && receive.message_size == receive.buffer.size()) {
    if (const auto severity = check::Mismatch(label.facts.signature, expected.mapped())) {
      check::ReportMismatch(label.facts.signature, expected.mapped(), *severity,
                            {{"sent", sender}, {"received", memchecker::SiteOf(started_)}});
    }
  }
  return sender;
}

void ScheduleChecks::End(bool takes_order, bool output_has_undefined) {
  participant_link.Unlink();
  if (takes_order) Checker::Get().Acquire(carried_.clock);
  if (output_has_undefined && !undefined_source_.call.empty())
    Checker::NoteUndefined(undefined_source_);
}

}  // namespace limpid::mpi
